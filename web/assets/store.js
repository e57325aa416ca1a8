// What aibox last answered. Views ask for what they need as they draw, and only that is kept fresh.
import { get, post } from './api.js';

/** @typedef {import('./api.js').Fields} Fields */
/** @typedef {import('./types.js').Answers} Answers */
/**
 * @template T
 * @typedef {{data?: T, error?: string}} Answer
 */
/** @typedef {Answer<any> & {ask: () => Promise<any>, seconds: number, due: number, busy: boolean, text?: string}} Entry */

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

/** @param {Entry} entry @param {Promise<unknown>} answer */
async function load(entry, answer = entry.ask()) {
  entry.busy = true;
  entry.due = Infinity;
  running++;
  try {
    entry.data = await answer;
    entry.error = undefined;
  } catch (error) {
    entry.error = /** @type {Error} */ (error).message;
  }
  running--;
  entry.busy = false;
  // If it was declared stale meanwhile, it stays due.
  entry.due = Math.min(entry.due, Date.now() + entry.seconds * 1000);
  const text = JSON.stringify([entry.data, entry.error]);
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
  const entry = entries.get(key) ?? { ask: () => get(route, all), seconds, due: 0, busy: false };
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
  return entry;
}

export const useStatus = () => use('status', STATUS_SECONDS);

/** Takes up a status that was asked for before this module had loaded. @param {Promise<unknown>} answer */
export const adoptStatus = answer => load(entryOf('status', STATUS_SECONDS), answer);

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
 * One answer, now.
 * @template {keyof Answers} R
 * @param {R} route @param {Fields} [fields] @returns {Promise<Answers[R]>}
 */
export function ask(route, fields) {
  return get(route, { box: state.box, ...fields });
}

/** What a command that is no job printed. @param {string} route @param {Fields} fields @returns {Promise<string>} */
export async function askSecret(route, fields) {
  return (await post(route, { box: state.box, ...fields })).text.trim();
}
