// One board's stream of leaderboards, slowed to a pace that an eye can follow.

import { asFailure, route } from "./api.js";
import { serverEvents } from "./events.js";
import { redraw } from "./frame.js";

const PACE = 800; // ms between two tables
const RETRY = 1500;

export const live = { board: undefined, record: undefined, error: undefined, paused: false };

let control, waiting, resting;

export function follow(board) {
  if (board === live.board) return;
  Object.assign(live, { board, record: undefined, error: undefined, paused: false });
  reconnect();
}

// A hidden tab lets go, since a browser allows only six connections to a server.
export function reconnect() {
  control?.abort();
  control = new AbortController();
  waiting = undefined;
  if (live.board !== undefined && !document.hidden) listen(live.board, control.signal);
}

export function pause(paused) {
  live.paused = paused;
  show();
  redraw();
}

async function listen(board, signal) {
  while (!signal.aborted) {
    let cause;
    try {
      for await (const record of serverEvents(route([board, "live"]), signal)) {
        if (signal.aborted) return;
        waiting = record;
        report(undefined);
        show();
      }
    } catch (error) {
      cause = error;
    }
    if (signal.aborted) return;
    report(asFailure(cause));
    await new Promise((done) => setTimeout(done, RETRY));
  }
}

function report(error) {
  if (error === live.error) return;
  live.error = error;
  redraw();
}

function show() {
  if (!waiting || (live.record && (resting || live.paused))) return;
  [live.record, waiting] = [waiting, undefined];
  redraw();
  clearTimeout(resting);
  resting = setTimeout(() => {
    resting = undefined;
    show();
  }, PACE);
}
