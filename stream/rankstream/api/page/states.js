// What stands in for a board, or above it: no events yet, a token wanted, a lost connection, an answer to come.

import { ROOT } from "./api.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";

const quotedForShell = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function firstEvent(board) {
  const event = JSON.stringify({ board: board ?? "chess", winner: "ann", loser: "bob" });
  const command = [
    `curl ${quotedForShell(new URL("events", ROOT).href)}`,
    "-H 'Content-Type: application/json'",
    `-d ${quotedForShell(event)}`,
  ];
  return h("section", { class: "card state" },
    h("h1", null, board === undefined ? "No boards yet" : ["No board “", h("bdi", null, board), "” yet"]),
    h("p", null, "A board starts with its first event. Send one, and it appears here."),
    h("pre", null, command.join(" \\\n  ")),
    h("p", null, "If the server has a write token, add ", h("code", null, "-H 'Authorization: Bearer TOKEN'"), "."),
    h("p", null, "To watch a simulated stream instead, run ", h("code", null, "rankstream demo"), "."));
}

export function tokenWanted() {
  return h("section", { class: "card state" },
    h("h1", null, "This server needs a token"),
    h("p", null, "When the browser asks, give the read token as the password, with any user name."),
    h("p", null, h("button", { onclick: () => location.reload() }, "Ask again")));
}

export function connection(error) {
  const trouble = error?.status === 503 ? "The server is not ready." : "Connection lost.";
  return h("div", { role: "status" },
    error?.passing && h("p", { class: "notice lost" }, h("b", null, trouble), " Trying again…"));
}

export function waiting(error) {
  return h("p", { class: "quiet" }, error && !error.passing ? `${sentence(error.message)}.` : "Loading…");
}
