// An event in a few words, from the side of one entry.

import { brief, label, plain } from "./format.js";

const holds = (side, id) => [side].flat().includes(id);

const TELLERS = { match, review, pair, ballot, score, command };

// `names` maps ids to display names, as far as they are known.
export function tell(event, id, names) {
  // Isolated, so that a name written from right to left cannot reorder the words around it.
  const named = (other) => (other ? `\u2068${names.get(other) ?? other}\u2069` : "someone");
  return TELLERS[event.type]?.(event, id, named) ?? label(event.type);
}

function match(event, id, named) {
  if (event.teams) {
    return `Placed ${brief(event.places[event.teams.findIndex((side) => holds(side, id))])} of ${event.teams.length}`;
  }
  const first = holds(event.a, id);
  const share = { a: 1, b: 0, draw: 0.5 }[event.result] ?? event.result;
  const verb = share === 0.5 ? "Drew with" : share > 0.5 === first ? "Beat" : "Lost to";
  const scores = first ? [event.score_a, event.score_b] : [event.score_b, event.score_a];
  const others = [first ? event.b : event.a].flat().map(named).join(", ");
  return `${verb} ${others}${event.score_a == null ? "" : ` ${scores.map(brief).join("–")}`}`;
}

function review(event, id, named) {
  return `${brief(event.score)} from ${named(event.reviewer)}`;
}

function pair(event, id, named) {
  const [own, other] = event.item_a === id ? "ab" : "ba";
  const score = event[`score_${own}`];
  const against = named(event[`item_${other}`]);
  if (score == null) return `Paired with ${against}`;
  return `${review({ score, reviewer: event[`reviewer_${own}`] }, id, named)}, against ${against}`;
}

function ballot({ ranking }, id) {
  const above = ranking.slice(0, ranking.findIndex((tied) => holds(tied, id)));
  return `Ranked ${above.flat().length + 1} of ${ranking.flat().length} on a ballot`;
}

function score({ value, values }) {
  return `Scored ${[value, values].filter((each) => each != null).map(plain).join("; ")}`;
}

function command({ action, by, name }) {
  if (action === "adjust") return `${by < 0 ? "Penalty" : "Bonus"} of ${brief(Math.abs(by))}`;
  return action === "season" ? `New season: ${name}` : label(action);
}
