// What a method says of a whole board, such as its warnings or a Condorcet winner.

import { h } from "./dom.js";
import { label, plain } from "./format.js";

const USUAL = new Set("board kind method version events size as_of entries season warnings".split(" "));

const TELLINGS = new Map([
  ["cycle", (ids) => [...ids, ids[0]].map(plain).join(" › ")],
  ["features", (all) => Object.entries(all).map(([name, each]) => `${name}: ${plain(each)}`).join("; ")],
  ["upsets", (pairs) => pairs.map((pair) => pair.map(plain).join(" over ")).join(", ")],
]);

export function facts(record) {
  const added = Object.entries(record).filter(([name, value]) => !USUAL.has(name) && value != null && plain(value));
  return [
    record.warnings?.map((warning) => h("p", { class: "notice" }, warning)),
    added.length > 0 && h("dl", { class: "facts" }, added.map(fact)),
  ];
}

function fact([name, value]) {
  const told = (TELLINGS.get(name) ?? plain)(value);
  return h("div", { key: name, class: "card" }, h("dt", null, label(name)), h("dd", { title: told }, told));
}
