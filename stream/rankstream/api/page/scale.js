// Gives each value's place from 0 to 1 between the least and the greatest of these.
export function scale(values) {
  const known = values.filter(Number.isFinite);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  return Object.assign((value) => (most > least ? (value - least) / (most - least) : 0.5), { least, most });
}
