// Head to head: an entry's chance against an opponent, who is the leader until one is chosen.

import { address, amend } from "./address.js";
import { ask } from "./answers.js";
import { route } from "./api.js";
import { h } from "./dom.js";
import { nameOf, percent } from "./format.js";
import { waiting } from "./states.js";

export function duel({ board, version, entries }, entry) {
  const { vs = "" } = address();
  const found = vs ? ask(`rivals ${board}`, route([board, "search"], { q: vs }), 0).value?.entries : entries;
  const rivals = (found ?? []).filter(({ id }) => id !== entry.id).slice(0, 20);
  const oninput = (event) => amend({ vs: event.target.value });
  const field = { type: "search", list: "rivals", placeholder: "Opponent", "aria-label": "Opponent" };
  // By id, so that an open list of suggestions holds still while the ranks change.
  const suggested = rivals.toSorted((a, b) => a.id.localeCompare(b.id));
  return h("section", { class: "duel" },
    h("header", null,
      h("h3", null, "Head to head"),
      h("input", { ...field, value: vs, oninput }),
      h("datalist", { id: "rivals" }, suggested.map(({ id, name }) => h("option", { key: id, value: id }, name)))),
    rivals.length ? chances(board, version, entry, rivals[0]) : h("p", { class: "quiet" }, "No such opponent."));
}

function chances(board, version, entry, rival) {
  const url = route([board, "predict"], { a: entry.id, b: rival.id });
  const { value, error } = ask(url, url, version);
  if (error && !value) return waiting(error);
  const side = (who, chance) =>
    h("div", null, h("b", null, value ? percent(chance) : "–"), h("bdi", { class: "clip" }, nameOf(who)));
  return h("div", { class: "chances" },
    h("div", { class: "ends" }, side(entry, value?.chance), side(rival, 1 - value?.chance)),
    h("div", { class: "odds", vars: { at: value?.chance ?? 0.5 } }));
}
