// Numbers, times and the API's field names, as people read them.

const formats = new Map();

function written(value, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(undefined, options));
  return value == null ? "–" : formats.get(key).format(value).replace("-", "−");
}

export function fixed(value, digits = 0, signDisplay = "negative") {
  return written(value, { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay });
}

export const signed = (value, digits) => fixed(value, digits, "exceptZero");
export const brief = (value) => written(value, { maximumFractionDigits: 3, signDisplay: "negative" });
export const counted = (count, one, many = `${one}s`) => `${fixed(count)} ${count === 1 ? one : many}`;

// Never 0% or 100% for what is only nearly so.
export function percent(share) {
  return share > 0.995 && share < 1 ? ">99%" : share < 0.005 && share > 0 ? "<1%" : `${fixed(100 * share)}%`;
}

// The decimals that suit a column of these numbers. Those with only a few, such as lap times, keep them all.
export function digitsFor(values) {
  const exact = [0, 1, 2, 3].findIndex((digits) => values.every((value) => !value || +value.toFixed(digits) === value));
  if (exact === 0) return 0;
  const largest = Math.max(...values.map((value) => Math.abs(value ?? 0)));
  return Math.max(exact, largest >= 100 ? 1 : largest >= 0.5 ? 2 : 4);
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const DAY_UTC = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

export function when(time) {
  const date = new Date(time ?? NaN);
  if (Number.isNaN(date.getTime())) return "–";
  // An event with only a date is at midnight UTC, which is the day before in the Americas.
  if (date.getTime() % 86_400_000 === 0) return DAY_UTC.format(date);
  return (date.toDateString() === new Date().toDateString() ? CLOCK : DAY).format(date);
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const label = (field) => sentence(field.replaceAll("_", " "));
export const nameOf = (entry) => entry.name ?? entry.id;

// Any value that a method adds to an entry or a board.
export function plain(value) {
  if (value == null) return "–";
  if (typeof value === "number") return brief(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(plain).join(value.some(Array.isArray) ? "; " : ", ");
  if (typeof value !== "object") return value;
  return Object.entries(value).map(([key, each]) => `${key} ${plain(each)}`).join(", ");
}
