// Views describe elements with `h`, and `render` changes the document to match. Elements are kept where they can be, so
// focus and scrolling outlive an update. A string only ever becomes a text node: nothing here parses markup.

const SVG = "http://www.w3.org/2000/svg";
const described = new WeakMap();

// Props are attributes, except `key` (identity among siblings), `vars` (CSS variables), `value` and `on...` handlers.
export function h(tag, props, ...children) {
  return { tag, props: props ?? {}, children };
}

export function render(parent, children) {
  const old = new Map([...parent.childNodes].map((node) => [described.get(node).key, node]));
  const nodes = flatten(children).map(([place, child]) => {
    const wanted = typeof child === "object" ? child : { tag: "#text", props: {}, text: String(child) };
    const key = `${wanted.tag} ${wanted.props.key === undefined ? place : `=${wanted.props.key}`}`;
    const node = old.get(key) ?? create(parent, wanted.tag);
    old.delete(key);
    update(node, wanted);
    described.set(node, { key, props: wanted.props });
    return node;
  });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  arrange(parent, nodes);
}

// A child that is left out still has a place, so that its siblings keep theirs when it comes back.
function flatten(child, place = "") {
  if (Array.isArray(child)) return child.flatMap((each, at) => flatten(each, `${place}.${at}`));
  return child == null || child === false || child === "" ? [] : [[place, child]];
}

function create(parent, tag) {
  if (tag === "#text") return document.createTextNode("");
  const drawn = tag === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function update(node, { props, children, text }) {
  if (text !== undefined) {
    if (node.data !== text) node.data = text;
    return;
  }
  render(node, children);
  const before = described.get(node)?.props ?? {};
  for (const name of Object.keys({ ...before, ...props })) {
    if (name !== "key" && props[name] !== before[name]) assign(node, name, props[name]);
  }
}

function assign(node, name, value) {
  // Through the object model, since the content security policy forbids `style` attributes.
  if (name === "vars") for (const each in value) node.style.setProperty(`--${each}`, value[each]);
  else if (name === "value" || name.startsWith("on")) node[name] = value;
  else if (value == null || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

// An element that is moved loses the focus, so the others move around the one that has it.
function arrange(parent, nodes) {
  let next = null;
  for (const node of nodes.toReversed()) {
    if (node.contains(document.activeElement)) while (node.nextSibling !== next) node.before(node.nextSibling);
    else if (node.parentNode !== parent || node.nextSibling !== next) parent.insertBefore(node, next);
    next = node;
  }
}
