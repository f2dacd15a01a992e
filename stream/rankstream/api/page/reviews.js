// Why an item stands where it does: each score, its reviewer's offset, and the score without that offset.

import { ask } from "./answers.js";
import { route } from "./api.js";
import { h } from "./dom.js";
import { brief, fixed, signed } from "./format.js";
import { leaning } from "./reviewers.js";
import { waiting } from "./states.js";

const MOST = 200;

export function reviews({ board, version }, entry) {
  const url = route([board, "entries", entry.id, "reviews"]);
  const { value, error } = ask(url, url, version);
  return h("section", { class: "why" },
    h("h3", null, "Why this rating"),
    value ? value.reviews.length > 0 && [reason(entry, value.reviews), scores(value.reviews)] : waiting(error));
}

function reason({ raw_mean, rating }, all) {
  const offset = all.reduce((sum, review) => sum + review.offset, 0) / all.length;
  const step = (title, value) => h("div", null, h("small", null, title), h("b", null, fixed(value, 2)));
  const lean = `Its reviewers are ${offset < 0 ? "harsh" : "kind"}, by ${fixed(Math.abs(offset), 2)} on average.`;
  return [
    h("div", { class: "steps" },
      step("Raw mean", raw_mean), "→", step("Adjusted", raw_mean - offset), "→", step("Rating", rating)),
    h("p", null, Math.abs(offset) < 0.005 ? "Its reviewers lean neither way on average." : lean),
  ];
}

function scores(all) {
  const widest = all.reduce((most, { offset }) => Math.max(most, Math.abs(offset)), 0);
  const head = (title, style) => h("th", { class: style, scope: "col" }, title);
  const row = ({ reviewer, score, offset, adjusted }) =>
    h("tr", null,
      h("td", { class: "name" }, h("div", null, h("bdi", { class: "clip" }, reviewer ?? "erased"))),
      h("td", { class: "number" }, brief(score)),
      h("td", { class: "spread" }, leaning(offset, widest)),
      h("td", { class: "number" }, signed(offset, 2)),
      h("td", { class: "number rating" }, fixed(adjusted, 2)));
  return [
    h("table", { "aria-label": "Reviews" },
      h("thead", null, h("tr", null,
        head("Reviewer", "name"),
        head("Score", "number"), h("td"), head("Offset", "number"), head("Adjusted", "number"))),
      h("tbody", null, all.slice(0, MOST).map(row))),
    all.length > MOST && h("p", null, `The first ${MOST} of ${fixed(all.length)} reviews.`),
  ];
}
