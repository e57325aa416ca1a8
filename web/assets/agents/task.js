// One task. What the host saw is kept apart from what the guest claims.
import { h } from '../dom.js';
import { count } from '../format.js';
import { use } from '../store.js';
import { card, code, empty, facts, failure, linkButton, notice, output, when } from '../widgets.js';
import { taskButtons } from './actions.js';
import { changesView } from './changes.js';
import { useTaskDiff } from './diffs.js';
import { continueButton } from './forms.js';
import {
  address, agentWords, blockedFact, checkTag, fetchedTag, fromFact, guestError, isActive, limitWords, taskState, timeTaken, tokensOf, tokenWords, workView,
} from './words.js';

/** @typedef {import('../types.js').Answers['tasks/show']} Task */

const PROGRESS_LINES = 200;

/** @param {Task} task */
function factsView(task) {
  const { host, limits } = task;
  const time = timeTaken(task);
  const given = [task.history && 'history', task.dirty && 'uncommitted work', task.locked && 'a locked box', task.clean && 'the bare image'].filter(Boolean);
  return facts([
    ['State', taskState(task)],
    ['Agent', agentWords(task)],
    time !== null && ['Time', time],
    ['Tokens', tokenWords(tokensOf(task))],
    !isActive(task) && ['Work', workView(task)],
    [host.fetched === null ? 'Branch, once fetched' : 'Fetched to', [code(task.branch), ' ', host.fetched_in !== 'branch' && fetchedTag(task)]],
    fromFact(task),
    ['Box', task.box],
    task.on ? ['On', host.node ? `${task.on} (${host.node})` : task.on] : null,
    task.state === 'queued' && host.waits_for ? ['Waits for', host.waits_for] : null,
    given.length > 0 && ['With', given.join(', ')],
    ['Limits', [limitWords(limits.seconds), limits.tokens && count(limits.tokens, 'token'), limits.turns && count(limits.turns, 'turn')]
      .filter(Boolean).join(', ')],
    task.follow_ups ? ['Follow-ups', task.follow_ups] : null,
    blockedFact(task),
  ]);
}

/** @param {Task} task */
function summaryCard(task) {
  const { id, host } = task;
  const tools = [taskButtons(task), !isActive(task) && continueButton(task),
    task.group && linkButton('Compare', address('attempts', task.group), `task ${id}`)];
  return card({ title: `Task ${id}`, hint: task.title, tools }, h('div.body', null,
    factsView(task),
    host.error && failure(host.error),
    host.taken_over && notice('off', 'It was taken over by hand, and goes on as a workspace.', linkButton('Open the workspace', address('workspace', id))),
    h('details', null, h('summary', null, 'Prompt'), h('p.lines', null, task.prompt))));
}

/** @param {string} text @param {string} label @param {boolean} [isError] */
export const claim = (text, label, isError) => h(isError ? 'pre.claim.bad' : 'pre.claim', { tabindex: 0, role: 'group', 'aria-label': label }, text);

/** @param {Task} task */
function claimsCard(task) {
  const { answer, check } = task.guest;
  const error = guestError(task);
  const progress = output(task.progress.join('\n') || 'Nothing yet.', 'Progress');
  const title = task.progress.length < PROGRESS_LINES ? 'Progress' : `Progress, the last ${PROGRESS_LINES} lines`;
  const hint = 'Nothing here is checked, and neither is “finished”. Only the changes show what was done.';
  return card({ title: 'What the guest says', hint }, h('div.body', null,
    error && h('section', null, h('h3', null, 'Its error'), claim(error, 'Its error', true)),
    answer && h('section', null, h('h3', null, 'The agent’s answer'), claim(answer, 'The agent’s answer')),
    task.check && h('section', null, h('h3', null, 'Check ', code(task.check), ' ', checkTag(task)),
      check?.output && output(check.output, 'The check’s output')),
    isActive(task) ? h('section', { 'data-key': 'live' }, h('h3', null, title), progress) : h('details', null, h('summary', null, title), progress)));
}

/** @param {Task} task */
function changesCard(task) {
  const { id, host } = task;
  const hint = host.work === 'none' ? 'The agent changed nothing.' : '“Salvage and fetch” starts its box with no network, to collect them.';
  return !isActive(task) && card({ title: 'Changes' },
    host.work === 'bundle' ? changesView([{ label: `task ${id}`, branch: task.branch, ...useTaskDiff(task) }]) : empty('No commits to show', hint));
}

/** @param {string} id */
export const taskPage = id => when(use('tasks/show', 2, { id }), task => [summaryCard(task), claimsCard(task), changesCard(task)]);
