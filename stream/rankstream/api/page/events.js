// Server-sent events, read with `fetch` because an `EventSource` cannot tell why it failed.

import { request } from "./api.js";

const SILENCE = 45_000; // ms; a server that is there sends a comment every 15 s

export async function* serverEvents(url, signal) {
  const reader = (await request(url, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece; !(piece = await next(reader)).done; ) {
    const events = (rest + piece.value).split(/\r?\n\r?\n/);
    rest = events.pop();
    for (const event of events) {
      const lines = event.split(/\r?\n/).filter((line) => line.startsWith("data:"));
      if (lines.length) yield JSON.parse(lines.map((line) => line.slice("data:".length)).join("\n"));
    }
  }
}

// A network that drops out closes nothing, so a silent stream is ended here.
function next(reader) {
  const timer = setTimeout(() => reader.cancel(), SILENCE);
  return reader.read().finally(() => clearTimeout(timer));
}
