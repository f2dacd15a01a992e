// Paging, by the `page` in the address.

import { address, link } from "./address.js";
import { h } from "./dom.js";

const current = () => Math.max(1, Number.parseInt(address().page) || 1);

export const offsetOf = (size) => (current() - 1) * size;

export function pager(text, more) {
  const page = current();
  const step = (word, to, possible) => {
    const href = possible && link({ page: to > 1 && to });
    return h("a", { class: "button", href, "aria-disabled": String(!possible) }, word);
  };
  return h("nav", { class: "pager", "aria-label": "Pages" },
    h("span", null, text),
    (more || page > 1) && [step("Previous", page - 1, page > 1), step("Next", page + 1, more)]);
}
