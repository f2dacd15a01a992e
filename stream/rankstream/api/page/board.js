// A board: its heading, its facts, and its table or its reviewers, beside the chosen entry.

import { address, link } from "./address.js";
import { ask } from "./answers.js";
import { route } from "./api.js";
import { h } from "./dom.js";
import { entry } from "./entry.js";
import { facts } from "./facts.js";
import { counted, fixed, when } from "./format.js";
import { wordsFor } from "./kinds.js";
import { live, pause } from "./live.js";
import { offsetOf, pager } from "./pager.js";
import { reviewers } from "./reviewers.js";
import { waiting } from "./states.js";
import { table } from "./table.js";
import { toolbar } from "./toolbar.js";

const PAGE = 25;

export function board(record) {
  const { entry: id, view, q } = address();
  const ofReviewers = record.kind === "reviews" && view === "reviewers";
  const shown = ofReviewers || q ? { value: record } : currentPage(record);
  return h("div", { key: record.board, class: id === undefined ? "board" : "board opened" },
    heading(shown.value ?? record),
    h("div", { class: "listing" },
      facts(shown.value ?? record),
      h("section", { class: "card" },
        record.kind === "reviews" && tabs(ofReviewers),
        ofReviewers ? reviewers(record) : [toolbar(record), q ? results(record, q) : ranking(shown)])),
    id !== undefined && entry(record, id));
}

// The stream carries the top of the board. Any other page has to be asked for.
function currentPage(record) {
  const { tag, season, snapshot, at } = address();
  const offset = offsetOf(PAGE);
  if (!(tag ?? season ?? snapshot ?? at) && record.entries.length >= Math.min(offset + PAGE, record.size)) {
    return { value: { ...record, entries: record.entries.slice(offset, offset + PAGE) }, from: offset };
  }
  const query = { limit: PAGE, offset, tag, season, snapshot, at };
  return ask(`table ${record.board}`, route([record.board], query), record.version);
}

function ranking({ value, error, from }) {
  if (!value) return waiting(error);
  const [offset, count] = [offsetOf(PAGE), value.entries.length];
  const range = count ? `${fixed(offset + 1)}–${fixed(offset + count)} of ${fixed(value.size)}` : "";
  return [
    count ? table(value.kind, value.entries, from) : h("p", { class: "quiet" }, "No ranked entries here."),
    pager(range, offset + PAGE < value.size),
  ];
}

function results({ board, kind, version }, q) {
  const { value, error, from } = ask(`search ${board}`, route([board, "search"], { q }), version);
  if (!value) return waiting(error);
  if (value.entries.length) return table(kind, value.entries, from);
  return h("p", { class: "quiet" }, "Nothing matches “", h("bdi", null, q), "”.");
}

function heading({ board, kind, method, size, events, as_of, season }) {
  const [state, word] = live.error ? ["off", "Offline"] : live.paused ? ["held", "Paused"] : ["on", "Live"];
  return h("header", { class: "heading" },
    h("h1", null, h("bdi", null, board)),
    h("div", { class: "controls" },
      h("span", { class: `pulse ${state}` }, word),
      h("button", { onclick: () => pause(!live.paused) }, live.paused ? "Resume" : "Pause")),
    h("p", null,
      h("span", { class: "chip" }, method),
      season && h("bdi", { class: "chip clip", title: "Season" }, season),
      h("span", null, counted(size, "entry", "entries")),
      h("span", null, counted(events, ...wordsFor(kind).event)),
      as_of && h("time", { datetime: as_of, title: as_of }, `latest ${when(as_of)}`)));
}

function tabs(ofReviewers) {
  const tab = (text, view, current) =>
    h("a", { href: link({ view, page: null }), "aria-current": current && "page" }, text);
  return h("nav", { class: "tabs", "aria-label": "Views" },
    tab("Ranking", null, !ofReviewers),
    tab("Reviewers", "reviewers", ofReviewers));
}
