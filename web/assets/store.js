// What aibox last answered. Views ask for what they need as they draw, and only that is kept fresh.
import { get, post } from './api.js';
import { keepWarnings } from './warnings.js';

/** @typedef {import('./api.js').Fields} Fields */
/** @typedef {import('./api.js').Reply} Reply */
/** @typedef {import('./types.js').Answers} Answers */
/**
 * @template T
 * @typedef {{data?: T, error?: string}} Answer
 */
/**
 * @typedef {Answer<any> & {route: string, box?: string, ask: () => Promise<Reply>, seconds: number, due: number, busy: boolean,
 *   text?: string, warnings: string[], onPage?: boolean}} Entry
 */

// The browser's six connections also carry the stream, the jobs and the user's clicks.
const PARALLEL_LIMIT = 3;
const STATUS_SECONDS = 3;

export const state = {
  box: '',
  root: false,
  /** @type {Set<() => void>} */
  views: new Set(),
};

/** @type {Map<string, Entry>} */
const entries = new Map();
/** @type {Set<Entry>} */
const wanted = new Set();
/** The warnings of the dialog that is being drawn. @type {string[] | undefined} */
let noted;
/** @type {WeakMap<object, string[]>} */
const askedWarnings = new WeakMap();
let running = 0;
let queued = false;

export function redraw() {
  if (queued) return;
  queued = true;
  queueMicrotask(() => {
    queued = false;
    wanted.clear();
    for (const view of state.views) view();
    refresh();
  });
}

/** @param {Entry} entry @param {Promise<Reply>} reply */
async function load(entry, reply = entry.ask()) {
  entry.busy = true;
  entry.due = Infinity;
  running++;
  try {
    const before = entry.data && entry.warnings;
    ({ answer: entry.data, warnings: entry.warnings } = await reply);
    if (entry.onPage) keepWarnings(entry.warnings, entry.box, before);
    entry.error = undefined;
  } catch (error) {
    entry.error = /** @type {Error} */ (error).message;
  }
  running--;
  entry.busy = false;
  // If it was declared stale meanwhile, it stays due.
  entry.due = Math.min(entry.due, Date.now() + entry.seconds * 1000);
  const text = JSON.stringify([entry.data, entry.error, entry.warnings]);
  if (text === entry.text) refresh();
  else redraw();
  entry.text = text;
}

function refresh() {
  if (document.hidden) return;
  for (const entry of [...wanted].sort((a, b) => a.due - b.due)) {
    if (running < PARALLEL_LIMIT && !entry.busy && entry.due <= Date.now()) void load(entry);
  }
}

/** @param {string} route @param {number} seconds @param {Fields} [fields] */
function entryOf(route, seconds, fields) {
  const all = { box: state.box, ...fields };
  const key = JSON.stringify([route, all]);
  const entry = entries.get(key) ?? { route, box: all.box, ask: () => get(route, all), seconds, due: 0, busy: false, warnings: [] };
  entries.set(key, entry);
  return entry;
}

/**
 * The latest answer of a route, for the chosen box. It is asked again every so many seconds.
 * @template {keyof Answers} R
 * @param {R} route @param {number} seconds @param {Fields} [fields]
 * @returns {Answer<Answers[R]>}
 */
export function use(route, seconds, fields) {
  const entry = entryOf(route, seconds, fields);
  wanted.add(entry);
  if (noted && !entry.onPage) noted.push(...entry.warnings);
  else entry.onPage = true;
  return entry;
}

/**
 * For a dialog, which shows the warnings of the answers that only it uses.
 * @template T
 * @param {() => T} draw @returns {[T, string[]]}
 */
export function withWarnings(draw) {
  const warnings = noted = /** @type {string[]} */ ([]);
  try {
    return [draw(), [...new Set(warnings)]];
  } finally {
    noted = undefined;
  }
}

/**
 * The items of all lists that a route has given so far. It asks nothing.
 * @template {'inbox' | 'workspace/list' | 'setup/status'} R
 * @param {R} route @returns {Answers[R]}
 */
export const known = route => /** @type {any} */ ([...entries.values()].flatMap(entry => (entry.route === route && entry.data) || []));

export const useStatus = () => use('status', STATUS_SECONDS);

/** Takes up a status that was asked for before this module had loaded. @param {Promise<Reply>} reply */
export const adoptStatus = reply => load(entryOf('status', STATUS_SECONDS), reply);

/** A path of the share, without the share's own. @param {string} path */
export function inShare(path) {
  const share = useStatus().data?.share;
  return share && path.startsWith(`${share}/`) ? path.slice(share.length + 1) : path;
}

export function invalidate() {
  for (const entry of entries.values()) entry.due = 0;
  redraw();
}

/**
 * One answer, now. Its warnings go to the page, unless a dialog takes them.
 * @template {keyof Answers} R
 * @param {R} route @param {Fields} [fields] @returns {Promise<Answers[R]>}
 */
export async function ask(route, fields) {
  const all = { box: state.box, ...fields };
  const { answer, warnings } = await get(route, all);
  askedWarnings.set(answer, warnings);
  setTimeout(() => {
    keepWarnings(takeWarnings(answer), all.box);
    redraw();
  });
  return answer;
}

/** @param {unknown} answer what "ask" has just given */
export function takeWarnings(answer) {
  const warnings = askedWarnings.get(Object(answer)) ?? [];
  askedWarnings.delete(Object(answer));
  return warnings;
}

/** What a command that is no job printed. @param {string} route @param {Fields} fields @returns {Promise<string>} */
export async function askSecret(route, fields) {
  const { box } = state;
  const { answer, warnings } = await post(route, { box, ...fields });
  keepWarnings(warnings, box);
  return answer.text.trim();
}
