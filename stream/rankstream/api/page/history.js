// An entry's rating over time, and the event behind each change.

import { ask } from "./answers.js";
import { route } from "./api.js";
import { chart } from "./chart.js";
import { h } from "./dom.js";
import { digitsFor, fixed, signed, when } from "./format.js";
import { redraw } from "./frame.js";
import { ascends, wordsFor } from "./kinds.js";
import { waiting } from "./states.js";
import { tell } from "./telling.js";

const [SOME, MOST] = [100, 1000];

let lengthened;

export function history({ board, kind, version, entries }, id) {
  const name = route([board, "entries", id, "history"]);
  const limit = lengthened === name ? MOST : SOME;
  const { value, error } = ask(name, route([board, "entries", id, "history"], { limit }), version);
  if (!value) return h("section", null, h("h3", null, "History"), waiting(error));

  const names = new Map(entries.map((entry) => [entry.id, entry.name]));
  const better = ascends(entries) ? -1 : 1;
  const rated = value.history.filter(({ after }) => after != null);
  const digits = digitsFor(rated.map(({ after }) => after));
  const cut = limit === SOME && value.history.length === SOME;
  const lengthen = () => {
    lengthened = name;
    redraw();
  };
  const points = rated.map(({ event, before, after }) => ({
    key: keyOf(event),
    value: after,
    time: when(event.time),
    text: `${tell(event, id, names)}: ${fixed(before, digits)} → ${fixed(after, digits)}`,
  }));
  return h("section", null,
    h("h3", null, rated.length ? `${wordsFor(kind).rating} over time` : "History"),
    rated.length > 0 && chart(rated[0].before, points, digits),
    h("ol", { class: "moments", tabindex: 0, "aria-label": "History" },
      value.history.toReversed().map((moment) => line(moment, tell(moment.event, id, names), digits, better))),
    cut && h("button", { class: "more", onclick: lengthen }, "Show earlier"));
}

const keyOf = (event) => `${event.time} ${event.id}`;

function line({ event, before, after }, told, digits, better) {
  const change = after - before;
  const gain = better * change;
  return h("li", { key: keyOf(event), title: [told, event.id, event.time].filter(Boolean).join("\n") },
    h("span", { class: "clip" }, told),
    h("time", { datetime: event.time }, when(event.time)),
    after != null && h("b", { class: gain > 0 ? "up" : gain < 0 && "down" }, signed(change, digits)));
}
