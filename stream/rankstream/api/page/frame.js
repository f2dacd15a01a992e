// Whatever changes the page's state calls `redraw`. Calls that come together draw once.

let draw = () => {};
let due = false;

export function drawWith(drawing) {
  draw = drawing;
  redraw();
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}
