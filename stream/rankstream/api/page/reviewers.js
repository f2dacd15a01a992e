// A board's reviewers, from the harshest to the kindest.

import { ask } from "./answers.js";
import { route } from "./api.js";
import { h } from "./dom.js";
import { counted, fixed, signed } from "./format.js";
import { offsetOf, pager } from "./pager.js";
import { waiting } from "./states.js";

const PAGE = 500;

export function reviewers({ board, version }) {
  const offset = offsetOf(PAGE);
  const url = route([board, "reviewers"], { limit: PAGE + 1, offset });
  const { value, error } = ask(`reviewers ${board}`, url, version);
  if (!value) return waiting(error);
  const panel = value.reviewers.slice(0, PAGE).sort((a, b) => a.offset - b.offset);
  const more = value.reviewers.length > PAGE;
  const widest = Math.max(...panel.map((each) => Math.abs(each.offset)));
  const head = (title, style) => h("th", { class: style, scope: "col" }, title);
  return [
    h("p", { class: "lead" }, "An offset is how far a reviewer scores above or below the rest of the panel."),
    h("table", { class: "panel", "aria-label": "Reviewers" },
      h("thead", null, h("tr", null,
        head("Reviewer", "name"),
        head(h("div", { class: "ends" }, h("span", null, "Harsh"), h("span", null, "Kind")), "spread"),
        head("Offset", "number"),
        ["Mean", "Spread", "Reviews"].map((title) => head(title, "number roomy")))),
      h("tbody", null, panel.map((reviewer) => row(reviewer, widest)))),
    pager(counted(panel.length, "reviewer") + (more || offset ? " on this page; pages go by id" : ""), more),
  ];
}

function row({ id, count, mean, spread, offset }, widest) {
  return h("tr", { key: id, "data-rank": "" },
    h("td", { class: "name" }, h("div", null, h("bdi", { class: "clip" }, id))),
    h("td", { class: "spread" }, leaning(offset, widest)),
    h("td", { class: "number rating" }, signed(offset, 2)),
    [fixed(mean, 2), fixed(spread, 2), fixed(count)].map((text) => h("td", { class: "number roomy" }, text)));
}

export function leaning(offset, widest) {
  const vars = { size: widest ? Math.abs(offset) / widest : 0 };
  return h("div", { class: `track leaning ${offset < 0 ? "harsh" : "kind"}`, vars });
}
