// A line of ratings, a step to an event. The pointer or the arrow keys pick a point, and the caption tells its event.

import { h } from "./dom.js";
import { fixed } from "./format.js";
import { redraw } from "./frame.js";
import { scale } from "./scale.js";

let picked; // by key, since new events push the others along

// `points` are `{key, value, time, text}`, and the line begins at `start`.
export function chart(start, points, digits) {
  const values = [start, ...points.map(({ value }) => value)];
  const height = scale(values);
  const found = points.findIndex(({ key }) => key === picked);
  const at = found < 0 ? points.length - 1 : found;
  const line = values.map((value, step) => `${step / points.length},${1 - height(value)}`).join(" ");

  const pick = (index) => {
    picked = index === undefined ? undefined : points[Math.max(0, Math.min(points.length - 1, index))].key;
    redraw();
  };
  const point = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    pick(Math.round(((clientX - left) / width) * points.length) - 1);
  };
  const onkeydown = (event) => {
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    pick(to);
  };
  const slider = {
    role: "slider",
    tabindex: 0,
    "aria-label": "Rating over time",
    "aria-valuemin": 1,
    "aria-valuemax": points.length,
    "aria-valuenow": at + 1,
    "aria-valuetext": points[at].text,
    onkeydown,
    onpointerdown: point,
    onpointermove: point,
    onpointerleave: (event) => event.pointerType === "mouse" && pick(undefined),
  };
  return h("figure", { class: "chart" },
    h("div", { class: "axis" }, [height.most, height.least].map((value) => h("span", null, fixed(value, digits)))),
    h("div", { class: "plot", vars: { x: (at + 1) / points.length, y: height(points[at].value) }, ...slider },
      h("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
        h("polygon", { points: `0,1 ${line} 1,1` }),
        h("polyline", { points: line }))),
    h("div", { class: "ends" }, h("span", null, points[0].time), h("span", null, points.at(-1).time)),
    h("figcaption", null, h("span", { class: "clip" }, points[at].text), h("small", null, points[at].time)));
}
