// Rows glide to their new places, and for a moment show which way they went.

const GLIDE = { duration: 550, easing: "cubic-bezier(.3, 0, .2, 1)" };
const MARKED = 2000; // ms

const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const last = new WeakMap();

export function glide(rows) {
  rows.forEach((row, place) => {
    const before = last.get(row);
    const now = { place, rank: Number(row.dataset.rank), timer: before?.timer };
    last.set(row, now);
    if (before && before.place !== place && !stillness.matches) {
      const distance = (before.place - place) * row.offsetHeight;
      row.animate({ transform: [`translateY(${distance}px)`, "translateY(0)"] }, { ...GLIDE, composite: "add" });
    }
    if (before?.rank && now.rank && before.rank !== now.rank) {
      row.dataset.moved = now.rank < before.rank ? "up" : "down";
      clearTimeout(now.timer);
      now.timer = setTimeout(() => delete row.dataset.moved, MARKED);
    }
  });
}
