// Diffs are large and slow to make, so each is asked for once, and not kept fresh as the store's answers are.
import { now } from '../format.js';
import { ask, redraw } from '../store.js';

/** @typedef {'tasks/diff' | 'workspace/diff'} Route */
/** @typedef {import('../store.js').Answer<import('../types.js').Diff> & {time: number, retry: () => unknown}} Held */

// The two of a comparison, and the two before them.
const HELD_LIMIT = 4;

/** The one that was used last comes last. @type {Map<string, Held>} */
const held = new Map();
// One at a time, since a slow one holds one of the browser's six connections.
let queue = Promise.resolve();

/** @param {Route} route @param {string} id @param {string | null} [head] */
export function heldDiff(route, id, head) {
  const key = [route, id, head].join(' ');
  const answer = held.get(key);
  if (answer && held.delete(key)) held.set(key, answer);
  return answer;
}

/** @param {Route} route @param {string} id @param {string | null} [head] */
export function loadDiff(route, id, head) {
  const key = [route, id, head].join(' ');
  /** @type {Held} */
  const answer = { time: now(), retry: () => loadDiff(route, id, head) };
  held.set(key, answer);
  for (const old of [...held.keys()].slice(0, -HELD_LIMIT)) held.delete(old);
  queue = queue.then(async () => {
    if (held.get(key) !== answer) return;
    answer.time = now();
    try {
      answer.data = await ask(route, { id });
    } catch (error) {
      answer.error = /** @type {Error} */ (error).message;
    }
    redraw();
  });
  redraw();
  return answer;
}

/** A task's diff changes only with its last commit. @param {import('../types.js').Task} task */
export const useTaskDiff = ({ id, host }) => heldDiff('tasks/diff', id, host.head) ?? loadDiff('tasks/diff', id, host.head);

// A workspace goes on working, so a later visit looks anew.
addEventListener('hashchange', () => {
  for (const key of held.keys()) if (key.startsWith('workspace/')) held.delete(key);
  redraw();
});
