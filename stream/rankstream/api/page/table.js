// The table of entries. Its columns follow from the fields that the entries have.

import { address, go, link } from "./address.js";
import { standing, tags } from "./badges.js";
import { h } from "./dom.js";
import { digitsFor, fixed, label, nameOf } from "./format.js";
import { addedFields, ascends, wordsFor } from "./kinds.js";
import { scale } from "./scale.js";

const MOST_ADDED = 3; // the entry's own panel has them all

// Rows move only within one `choice` of them: another page or search starts afresh.
export function table(kind, entries, choice) {
  const columns = columnsFor(wordsFor(kind), entries);
  const chosen = address().entry;
  return h("table", { class: "ranking", "aria-label": "Leaderboard" },
    h("thead", null, h("tr", null, columns.map(({ title, style }) => h("th", { class: style, scope: "col" }, title)))),
    h("tbody", { key: choice }, entries.map((entry) => row(entry, columns, entry.id === chosen))));
}

function row(entry, columns, chosen) {
  const { id, rank } = entry;
  const onclick = (event) => void (event.target.closest("a") || go({ entry: id }));
  return h("tr", { key: id, "data-id": id, "data-rank": rank ?? "", "aria-current": chosen && "true", onclick },
    columns.map(({ style, cell }) => h("td", { class: style }, cell(entry))));
}

function columnsFor(words, entries) {
  const has = (field) => entries.some((entry) => entry[field] != null);
  const numbers = (field, title, style) => {
    const digits = digitsFor(entries.map((entry) => entry[field]));
    return { title, style: `number ${style}`, cell: (entry) => fixed(entry[field], digits) };
  };
  const added = [...new Set(entries.flatMap(addedFields))]
    .filter((field) => entries.some((entry) => typeof entry[field] === "number"))
    .slice(0, MOST_ADDED);
  const marked = has("tier") ? "Tier" : has("provisional") && "Status";
  const drawn = has("low") ? "Interval" : ascends(entries) && "Lower is better";
  return [
    { title: "Rank", style: "rank", cell: ({ rank }) => h("span", null, fixed(rank)) },
    { title: "Name", style: "name", cell: name },
    marked && { title: marked, style: "standing", cell: standing },
    numbers("rating", words.rating, "rating"),
    { title: drawn, style: "spread roomy", cell: spread(entries) },
    ...added.map((field, at) => numbers(field, label(field), at ? "spacious" : "roomy")),
    has("wins") && { title: "W–D–L", style: "number roomy", cell: tally },
    numbers("count", words.count, has("wins") || added.length ? "spacious" : "roomy"),
  ].filter(Boolean);
}

function name(entry) {
  return h("div", null,
    h("a", { class: "clip", dir: "auto", href: link({ entry: entry.id }), title: entry.id }, nameOf(entry)),
    h("span", { class: "tags roomy" }, tags(entry).slice(0, 2)));
}

export function tally({ wins, draws, losses }) {
  return [wins, draws, losses].map((count) => fixed(count ?? 0)).join("–");
}

function spread(entries) {
  const place = scale(entries.flatMap(({ low, rating, high }) => [low, rating, high]));
  const digits = digitsFor([place.least, place.most]);
  const merit = ascends(entries) ? (rating) => 1 - place(rating) : place;
  return ({ low, rating, high }) => {
    if (rating == null) return null;
    if (low == null || high == null) return h("div", { class: "track bar", vars: { at: merit(rating) } });
    const title = `${fixed(low, digits)} to ${fixed(high, digits)}`;
    const vars = { from: place(low), at: place(rating), to: place(high) };
    return h("div", { class: "track interval", role: "img", "aria-label": title, title, vars });
  };
}
