// Building and updating the page. Text only ever becomes a text node, since much of it is a guest's.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Array<Leaf | Array<Leaf | Leaf[]>>} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Props */

const SVG_TAGS = new Set(['svg', 'path', 'rect']);
const HANDLERS = ['onclick', 'onchange', 'oninput', 'onsubmit'];
// Control characters, and those that hide or reorder text.
const DECEPTIVE = /(?![\n\t\u200d])[\p{Cc}\p{Cf}\u2028\u2029]/gu;

/** @param {string} text */
function visible(text) {
  return text.replace(DECEPTIVE, character => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/**
 * @param {string} selector a tag and its classes, such as 'p.muted'
 * @param {Props | null} [props] attributes and handlers; 'data-key' ties an element to one thing in a list
 * @param {...Child} children
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG_TAGS.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  if (classes.length) element.setAttribute('class', classes.join(' '));
  for (const [name, value] of Object.entries(props ?? {})) {
    if (typeof value === 'function') Reflect.set(element, name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  for (const child of children.flat(3)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(String(child)));
  }
  return /** @type {HTMLElement} */ (element);
}

/** @type {WeakMap<Node, () => Child>} */
const builders = new WeakMap();

/**
 * For content that is too large to build at every redraw. It is built when it enters the page, and stays while its key does.
 * @param {string} key @param {() => Child} build
 */
export function constant(key, build) {
  const element = h('div.constant', { 'data-key': key });
  builders.set(element, build);
  return element;
}

/** @param {Node} node */
function buildConstants(node) {
  if (!(node instanceof Element)) return;
  for (const element of [node, ...node.querySelectorAll('.constant')]) {
    const build = builders.get(element);
    if (build) element.append(...h('div', null, build()).childNodes);
  }
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute('data-key')}` : node.nodeName;
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (builders.has(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== 'open') old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
  const chosen = fresh instanceof HTMLSelectElement ? fresh.value : '';
  patch(old, [...fresh.childNodes]);
  if (old instanceof HTMLSelectElement && old.value !== chosen) old.value = chosen;
}

/**
 * Makes the parent's children match, keeping the nodes that it has, and so the focus, selection and scrolling.
 * @param {Element} parent @param {Node[]} wanted
 */
export function patch(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) {
    const name = identity(node);
    if (!spare.get(name)?.push(node)) spare.set(name, [node]);
  }
  const nodes = wanted.map(fresh => {
    const old = spare.get(identity(fresh))?.shift();
    if (old) update(old, fresh);
    else buildConstants(fresh);
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** For screen readers. @param {string} text */
export function announce(text) {
  document.getElementById('announcer')?.replaceChildren(text);
}

let clickHasActed = false;

/** The second half of a double click would repeat an action, or land on whatever has moved under the pointer. */
export function ignoreSecondClick() {
  clickHasActed = true;
}

addEventListener('click', event => {
  clickHasActed &&= event.detail > 1;
  if (!clickHasActed) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
