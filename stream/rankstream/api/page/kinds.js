// What differs between boards: their words, their direction, and the fields that a method has added to an entry.

const WORDS = {
  matches: { event: ["match", "matches"], count: "Played", rating: "Rating" },
  reviews: { event: ["event", "events"], count: "Reviews", rating: "Rating" },
  ballots: { event: ["event", "events"], count: "Ballots", rating: "Rating" },
  scores: { event: ["score", "scores"], count: "Scores", rating: "Score" },
};

const USUAL = new Set(
  "rank id rating count wins draws losses low high name tags tier provisional percentile".split(" "),
);

export const wordsFor = (kind) => WORDS[kind] ?? { event: ["event", "events"], count: "Events", rating: "Rating" };
export const addedFields = (entry) => Object.keys(entry).filter((field) => !USUAL.has(field));

// A leaderboard does not say whether lower ratings rank higher, but its order shows it.
export function ascends(entries) {
  const ranked = entries.filter(({ rank, rating }) => rank != null && rating != null).sort((a, b) => a.rank - b.rank);
  return ranked.length > 1 && ranked[0].rating < ranked.at(-1).rating;
}
