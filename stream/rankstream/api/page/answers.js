// Views ask for what they show as they draw. They get the last answer at once, and are drawn again after the next.

import { asFailure, request } from "./api.js";
import { redraw } from "./frame.js";

const REST = 600; // ms between two requests for one thing
const THRIFT = 4; // a slow question rests this many times as long as it took, to leave the server to its work

const slots = new Map();

// Gives `{value, error, from}`, and asks again when `version` changes. While another `url` loads, a slot keeps the
// value that it has, and `from` is the URL that gave it.
export function ask(name, url, version) {
  if (!slots.has(name)) slots.set(name, {});
  const slot = slots.get(name);
  slot.wanted = true;
  if (slot.url !== url || (!slot.busy && (slot.version !== version || slot.error?.passing))) load(slot, url, version);
  return { value: slot.value, error: slot.error, from: slot.from };
}

// Called after each drawing: what no view asked for is dropped.
export function sweep() {
  for (const [name, slot] of slots) {
    if (!slot.wanted) {
      slot.control.abort();
      slots.delete(name);
    }
    slot.wanted = false;
  }
}

async function load(slot, url, version) {
  slot.control?.abort();
  const control = new AbortController();
  const started = performance.now();
  Object.assign(slot, { url, version, control, busy: true });
  const outcome = await answer(url, control.signal);
  if (control.signal.aborted) return;
  Object.assign(slot, outcome);
  redraw();
  const rest = Math.max(slot.error?.passing ? 2 * REST : REST, THRIFT * (performance.now() - started));
  await new Promise((done) => setTimeout(done, Math.min(rest, 30_000)));
  if (control.signal.aborted) return;
  slot.busy = false;
  redraw();
}

async function answer(url, signal) {
  try {
    return { value: await (await request(url, signal)).json(), error: undefined, from: url };
  } catch (cause) {
    const error = asFailure(cause);
    return error.passing ? { error } : { error, value: undefined };
  }
}
