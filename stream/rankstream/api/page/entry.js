// The panel of one entry, as the board now stands.

import { address, link } from "./address.js";
import { ask } from "./answers.js";
import { route } from "./api.js";
import { standing, tags } from "./badges.js";
import { h } from "./dom.js";
import { duel } from "./duel.js";
import { digitsFor, fixed, label, nameOf, plain } from "./format.js";
import { history } from "./history.js";
import { addedFields, wordsFor } from "./kinds.js";
import { reviews } from "./reviews.js";
import { waiting } from "./states.js";
import { tally } from "./table.js";

export function entry(record, id) {
  const { board, kind, version } = record;
  const url = route([board, "entries", id]);
  const { value: answered, error } = ask(url, url, version);
  // The table's own figures where it has them, so that the two agree.
  const value = answered && { ...answered, ...record.entries.find((each) => each.id === id) };
  return h("aside", { key: id, class: "entry card", tabindex: -1, "aria-label": "Entry" },
    h("header", null,
      h("h2", null, h("bdi", null, value ? nameOf(value) : id)),
      h("a", { class: "button", href: link({ entry: null, vs: null }), "aria-label": "Close" }, "×")),
    value
      ? [summary(record, value), kind === "reviews" && reviews(record, value), history(record, id),
         kind === "matches" && duel(record, value)]
      : waiting(error));
}

function summary({ kind, size }, entry) {
  const { season, snapshot, at } = address();
  const { rating, low, high, rank } = entry;
  const words = wordsFor(kind);
  const digits = digitsFor([rating, low, high]);
  const figure = (title, text) => h("div", null, h("dt", null, title), h("dd", null, text));
  return [
    h("p", { class: "marks" },
      entry.name != null && h("bdi", { class: "clip" }, entry.id), standing(entry), tags(entry)),
    (season ?? snapshot ?? at) && h("p", { class: "notice" }, "This is the entry as it stands now."),
    h("dl", { class: "figures main" },
      figure(words.rating, fixed(rating, digits)),
      figure("Rank", [fixed(rank), rank != null && h("small", null, ` of ${fixed(size)}`)])),
    h("dl", { class: "figures" },
      low != null && figure("Interval", `${fixed(low, digits)} to ${fixed(high, digits)}`),
      figure(words.count, fixed(entry.count)),
      entry.wins != null && figure("W–D–L", tally(entry)),
      rank != null && figure("Percentile", fixed(Math.floor((100 * (size - rank + 1)) / size))),
      addedFields(entry).map((field) => figure(label(field), plain(entry[field])))),
  ];
}
