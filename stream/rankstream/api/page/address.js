// What is shown is named in the address's fragment, so that links, reloading and the back button work.

import { redraw } from "./frame.js";

export function address() {
  return Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
}

// The address with these changes; null takes a part out.
export function link(changes, from = address()) {
  return `#${new URLSearchParams(Object.entries({ ...from, ...changes }).filter(([, value]) => value))}`;
}

export function go(changes) {
  location.hash = link(changes);
}

// As `go`, without a step for the back button.
export function amend(changes) {
  history.replaceState(null, "", link(changes));
  redraw();
}
