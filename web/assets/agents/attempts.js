// The attempts of one task side by side, and the changes of any two.
import { h } from '../dom.js';
import { grouped } from '../format.js';
import { redraw, use } from '../store.js';
import { actions, card, code, empty, facts, failure, linkButton, tag, when } from '../widgets.js';
import { taskButtons } from './actions.js';
import { changesView } from './changes.js';
import { useTaskDiff } from './diffs.js';
import { claim } from './task.js';
import {
  address, agentWords, blockedFact, checkTag, fetchedTag, guestError, isActive, taskState, timeTaken, tokensOf, tokenWords, workView,
} from './words.js';

/** @typedef {import('../types.js').Task} Task */

/** The IDs on the left and on the right. @type {string[]} */
const chosen = [];

/** @param {Task} task @param {string} label */
function attemptView(task, label) {
  const { id, host, guest } = task;
  const ended = !isActive(task);
  const error = guestError(task);
  return h('li.attempt', { 'data-key': id },
    h('h3', null, label, ' ', code(id), ' ', fetchedTag(task)),
    facts([
      ['State', taskState(task)],
      ['Agent', agentWords(task)],
      Boolean(task.check) && ['Check', checkTag(task) ?? 'Not yet'],
      ['Work', ended ? workView(task) : 'Not yet'],
      ['Risky files', host.risky.length ? tag(grouped(host.risky.length), 'warn') : ended && ['bundle', 'none'].includes(host.work) ? 'None' : 'Unknown'],
      ['Tokens', tokenWords(tokensOf(task))],
      ['Time', timeTaken(task) ?? 'Unknown'],
      blockedFact(task),
    ]),
    host.error && failure(host.error),
    error && h('div', null, h('p.muted', null, 'The guest’s error'), claim(error, `The error of ${label}`, true)),
    guest.answer && h('div', null, h('p.muted', null, 'The agent says'), claim(guest.answer, `The answer of ${label}`)),
    actions(taskButtons(task), linkButton(ended ? 'Open' : 'Follow', address('task', id), `task ${id}`)));
}

/** @param {Task[]} attempts @param {(task: Task) => string} labelOf */
function changesCard(attempts, labelOf) {
  const ready = attempts.filter(task => !isActive(task) && task.host.work === 'bundle');
  const left = ready.find(task => task.id === chosen[0]) ?? ready[0];
  const others = ready.filter(task => task !== left);
  const sides = [left, others.find(task => task.id === chosen[1]) ?? others[0]].filter(Boolean);
  // An attempt that ends later must not replace one that is being read.
  sides.forEach((task, side) => { chosen[side] = task.id; });
  /** @param {string} words @param {number} side */
  const chooser = (words, side) => h('select', {
    'aria-label': words,
    onchange(event) {
      const id = /** @type {HTMLSelectElement} */ (event.target).value;
      if (chosen[1 - side] === id) chosen[1 - side] = chosen[side];
      chosen[side] = id;
      redraw();
    },
  }, ready.map(task => h('option', { value: task.id, selected: task === sides[side] }, labelOf(task))));
  return card({ title: 'Changes', tools: ready.length > 2 && h('div.pair', null, chooser('On the left', 0), 'and', chooser('On the right', 1)) },
    sides.length ? changesView(sides.map(task => ({ label: labelOf(task), branch: task.branch, ...useTaskDiff(task) })), true)
      : empty('No commits to compare', attempts.some(isActive) && 'They appear as the attempts end.'));
}

/** @param {string} id the group's, which outlives the first attempt that it is named after */
export function attemptsPage(id) {
  return when(use('tasks/compare', 3, { id }), attempts => {
    /** @param {Task} task */
    const labelOf = task => `Attempt ${attempts.indexOf(task) + 1}`;
    return [
      card({ title: 'Attempts', hint: attempts[0].title }, h('ul.attempts', null, attempts.map(task => attemptView(task, labelOf(task))))),
      changesCard(attempts, task => `${labelOf(task)} (${task.id})`),
    ];
  });
}
