// The small marks beside an entry's name.

import { link } from "./address.js";
import { h } from "./dom.js";

// Hue and chroma. Any other tier takes a hue from its name.
const METALS = new Map([
  ["bronze", [45, 0.11]],
  ["silver", [260, 0.015]],
  ["gold", [88, 0.14]],
  ["platinum", [190, 0.09]],
  ["diamond", [240, 0.13]],
  ["master", [305, 0.16]],
]);

export function standing({ tier, provisional }) {
  if (provisional) return h("span", { class: "chip provisional", title: "Not yet eligible for a rank" }, "provisional");
  if (tier == null) return null;
  const own = [...tier].reduce((hue, letter) => (31 * hue + letter.codePointAt(0)) % 360, 0);
  const [hue, chroma] = METALS.get(tier.toLowerCase()) ?? [own, 0.12];
  return h("bdi", { class: "chip tier clip", vars: { hue, chroma } }, tier);
}

export function tags(entry) {
  return Object.entries(entry.tags ?? {}).map(([key, value]) => {
    const href = link({ tag: `${key}:${value}`, page: null, q: null, view: null, entry: null, vs: null });
    return h("a", { key, class: "chip tag clip", href, title: `Rank within ${key}: ${value}` }, value);
  });
}
