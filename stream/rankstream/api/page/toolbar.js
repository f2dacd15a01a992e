// The choice of what a table holds: a search, a tag, a season, a frozen table or a past time.

import { address, amend, go, link } from "./address.js";
import { ask } from "./answers.js";
import { route } from "./api.js";
import { h } from "./dom.js";

const NOW = { season: null, snapshot: null, at: null, page: null, q: null };

export function toolbar(record) {
  const { q = "", tag, at } = address();
  // A search covers the whole board as it stands.
  const oninput = (event) => amend({ ...NOW, tag: null, q: event.target.value });
  return h("div", { class: "toolbar" },
    h("input", { class: "search", type: "search", placeholder: "Search", "aria-label": "Search", value: q, oninput }),
    tag && h("a", { class: "button clip", href: link({ tag: null, page: null }), title: "Every entry" }, "× ", tag),
    periods(record),
    at && moment(at));
}

function periods({ board, version, as_of }) {
  const { seasons = [], snapshots = [] } = ask(`seasons ${board}`, route([board, "seasons"]), version).value ?? {};
  const { season, snapshot, at } = address();
  const value = at ? "at" : JSON.stringify({ season, snapshot });
  const option = (value, text) => h("option", { key: value, value }, text);
  // The chosen one is listed before the server answers, or the control would fall back to its first option.
  const group = (title, part, names, chosen) => {
    const all = [...new Set([...names, chosen].filter(Boolean))];
    const options = all.map((name) => option(JSON.stringify({ [part]: name }), name));
    return all.length > 0 && h("optgroup", { label: title }, options);
  };
  const onchange = ({ target }) =>
    go({ ...NOW, ...(target.value === "at" ? { at: as_of ?? new Date().toISOString() } : JSON.parse(target.value)) });
  return h("select", { "aria-label": "Period", value, onchange },
    option("{}", "Now"),
    group("Seasons", "season", seasons.map(({ name }) => name).reverse(), season),
    group("Frozen tables", "snapshot", snapshots, snapshot),
    option("at", "A past time…"));
}

function moment(at) {
  const date = new Date(at);
  const local = new Date(date - 60_000 * date.getTimezoneOffset()).toJSON()?.slice(0, 19) ?? "";
  const onchange = ({ target }) => target.value && amend({ at: new Date(target.value).toJSON(), page: null });
  return h("input", { type: "datetime-local", step: 1, "aria-label": "As of", value: local, onchange });
}
