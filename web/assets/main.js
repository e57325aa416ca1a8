// The frame: which box, which tab, and whether the server is still there.
import { addressed, login, stayConnected } from './api.js';
import { closeDialogs } from './dialogs.js';
import { h, patch } from './dom.js';
import { jobsPanel } from './job-panel.js';
import { findJobs } from './jobs.js';
import { pageWarnings } from './messages.js';
import { adoptStatus, invalidate, redraw, state, use, useStatus } from './store.js';
import { boxState, overview } from './tabs/overview.js';
import { inboxCount } from './waiting.js';
import { code, failure, icon, loading } from './widgets.js';

const FIRST_ANSWER_WAIT_MS = 1000;
const LOGO = 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9';
const CHEVRON = 'M7 10l5 5 5-5';

// A tab named Some is the function "some" of tabs/some.js.
const TABS = [
  { name: 'Overview', outline: 'M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z' },
  { name: 'Inbox', outline: 'M3 13l3-8h12l3 8v6H3zM3 13h5l2 3h4l2-3h5' },
  { name: 'Services', outline: 'M4 4h16v6H4zM4 14h16v6H4zM8 7h.01M8 17h.01' },
  { name: 'Snapshots', outline: 'M4.5 9A8 8 0 1 1 4 13M4 4v5h5M12 8v4l3 2' },
  { name: 'Agents', formerly: 'tasks', outline: 'M4 7l2 2 3-4M4 17l2 2 3-4M13 7h7M13 17h7' },
  { name: 'Network', outline: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18c-5 5-5 13 0 18 5-5 5-13 0-18M3 12h18' },
  { name: 'Updates', outline: 'M12 4v11M7 10l5 5 5-5M4 20h16' },
  { name: 'Settings', outline: 'M4 7h9M17 7h3M4 17h3M11 17h9M13 4v6h4V4zM7 14v6h4v-6z' },
  { name: 'Jobs', outline: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M10 8.5v7l5.5-3.5z', needsNoBox: true },
  { name: 'Setup', outline: 'M4 4h16v16H4zM8 12l3 3 5-6' },
];
const SETUP_TAB = TABS[TABS.length - 1];

const app = /** @type {HTMLElement} */ (document.getElementById('app'));
let firstBox = '';
let tab = TABS[0];
// The rest of the address, where a tab has pages of its own.
let subpage = '';
let isFirstLoad = true;
/** @type {Map<typeof tab, (boxExists: boolean) => import('./dom.js').Child>} */
const views = new Map([[TABS[0], overview]]);

/** @param {string} box @param {typeof tab} to */
const address = (box, to) => `#/${box}/${to.name.toLowerCase()}`;
const focusHeading = () => app.querySelector('h1')?.focus();
const brand = () => h('div.brand', null, icon(LOGO), 'aibox');

/** Starts loading the tab's module, if need be. @param {typeof tab} of */
function viewOf(of) {
  if (!views.has(of)) {
    const name = of.name.toLowerCase();
    views.set(of, loading);
    void import(`./tabs/${name}.js`)
      .then(module => module[name], () => () => failure('This tab did not load. Reload the page.'))
      .then(view => views.set(of, view)).then(redraw);
  }
  return views.get(of) ?? loading;
}

function readAddress() {
  const { box, tab: name, page, id } = addressed();
  state.box = box ?? firstBox;
  tab = TABS.find(each => name && [each.name.toLowerCase(), each.formerly].includes(name)) ?? TABS[0];
  subpage = page ? `/${page}/${id}` : '';
}

/** @param {string[]} names */
function switcher(names) {
  /** @param {Event} event */
  const onchange = event => location.assign(address(/** @type {HTMLSelectElement} */ (event.target).value, tab));
  return h('label.switcher', null, h('span', null, 'Box'),
    h('select', { onchange }, [...new Set([...names, state.box])].map(name => h('option', { selected: name === state.box }, name))),
    icon(CHEVRON));
}

/** @param {typeof tab} shown @param {number} waiting */
function navigation(shown, waiting) {
  return h('nav', { 'aria-label': 'Sections' }, TABS.map(each =>
    h('a', { href: address(state.box, each), 'aria-current': each === shown && 'page' },
      icon(each.outline), h('span', null, each.name),
      each.name === 'Inbox' && waiting > 0 && h('span.badge', null, waiting, h('span.unseen', null, ' waiting')))));
}

function frame() {
  const status = useStatus();
  const boxes = isFirstLoad ? {} : use('box/list', 30, { box: undefined });
  const names = boxes.data?.map(box => box.name);
  const exists = names?.includes(state.box) ?? true;
  const shown = exists || tab.needsNoBox ? tab : SETUP_TAB;
  // A status also fails when there is no such box, which is no fault.
  const content = status.error && !names && !boxes.error ? loading() : viewOf(shown)(exists);
  const waiting = status.data && exists ? inboxCount() : 0;
  document.title = `${waiting ? `(${waiting}) ` : ''}${shown.name} · ${state.box} · aibox`;
  const hadFocus = app.contains(document.activeElement);
  patch(app, [
    h('button.skip', { onclick: focusHeading }, 'Skip to the content'),
    h('header.side', null, brand(), switcher(names ?? []), navigation(shown, waiting)),
    h('main', null,
      h('div.heading', null, h('h1', { tabindex: -1 }, shown.name), status.data && !status.error && boxState(status.data)),
      pageWarnings(),
      h('div.cards', { 'data-key': address(state.box, shown) + subpage }, content)),
    jobsPanel(),
  ]);
  // A row that went away took the focus with it.
  if (hadFocus && document.activeElement === document.body) app.querySelector('h1')?.focus({ preventScroll: true });
}

/** @param {string} title @param {import('./dom.js').Child} text */
function end(title, text) {
  state.views.clear();
  redraw();
  closeDialogs();
  document.title = `${title} · aibox`;
  app.replaceChildren(h('main.ended', null, brand(), h('h1', { tabindex: -1 }, title), h('p.muted', null, text)));
  focusHeading();
}

// The address of a new console on the same port differs only in its fragment, which loads no page.
function onAddressChange() {
  if (/^#(token|code)=/.test(location.hash)) return location.reload();
  // An open dialog names one box, and must not act on another.
  closeDialogs();
  const before = tab.name + subpage;
  readAddress();
  redraw();
  if (tab.name + subpage !== before) queueMicrotask(focusHeading);
}

function onVisibilityChange() {
  if (document.hidden) return;
  invalidate();
  void findJobs();
}

// None of it competes with the first picture. All tabs are loaded now, since an update of aibox replaces their files.
function loadTheRest() {
  isFirstLoad = false;
  void findJobs();
  redraw();
  TABS.forEach(viewOf);
}

async function run() {
  const { session, box, status } = await login;
  firstBox = session.box;
  state.root = session.root;
  readAddress();
  const firstAnswer = box === state.box ? adoptStatus(status) : Promise.resolve();
  void Promise.race([firstAnswer, new Promise(resolve => setTimeout(resolve, FIRST_ANSWER_WAIT_MS))])
    .then(() => requestAnimationFrame(() => setTimeout(loadTheRest)));
  state.views.add(frame);
  redraw();
  setInterval(() => document.hidden || redraw(), 1000);
  document.addEventListener('visibilitychange', onVisibilityChange);
  await stayConnected();
  end('The console has stopped', ['Your boxes are as they were. To open it again, run ', code('aibox web'), '.']);
}

addEventListener('hashchange', onAddressChange);
run().catch(error => end('This tab is not logged in', error.message));
