// What can be done to a task or a workspace. The board and the pages offer the same buttons.
import { addressed } from '../api.js';
import { confirm, dialog, field, showFailure } from '../dialogs.js';
import { h } from '../dom.js';
import { isBusyWith, start, submit, titleOf } from '../jobs.js';
import { ask, redraw } from '../store.js';
import { button, card, code } from '../widgets.js';
import { address, holdsWork, isActive } from './words.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Task} Task */
/** @typedef {import('../types.js').Workspace} Workspace */

/** @type {Set<string>} */
const asked = new Set();
/** @type {{job: Job, page: string} | undefined} */
let reported;

/** @param {string} id */
export const isTaken = id => asked.has(id) || isBusyWith(id);

/**
 * A job is known only once the server has answered, and a second click can come sooner.
 * @template T
 * @param {string} id @param {() => Promise<T>} run
 */
export async function alone(id, run) {
  if (isTaken(id)) return undefined;
  asked.add(id);
  redraw();
  try {
    return await run();
  } finally {
    asked.delete(id);
    redraw();
  }
}

/** Keeps a job's words in sight, since they say what to do next and the panel soon drops a job that went well. @param {Job} [job] */
export function report(job) {
  if (job?.state === 'done') reported = { job, page: location.hash };
  redraw();
}

export function reportView() {
  const dismiss = () => {
    reported = undefined;
    redraw();
  };
  if (reported?.page !== location.hash) reported = undefined;
  const tools = button('Dismiss', dismiss, { kind: 'quiet', of: 'what aibox said' });
  return reported && card({ title: titleOf(reported.job), hint: 'What aibox said.', tools },
    h('pre.body', { tabindex: 0, role: 'group', 'aria-label': 'What aibox said' }, reported.job.output?.trimEnd()));
}

/** @param {string} route @param {string} id */
const act = (route, id) => alone(id, () => start(route, { id }));

/** @param {string} id @param {Job} [removal] */
function forget(id, removal) {
  if (!removal) return;
  reported = undefined;
  const { page, id: shown } = addressed();
  if (page !== 'attempts' && shown === id) location.replace(address());
}

/** What discarding a task means for its work. @param {Task} task */
function lossOf(task) {
  const { work, fetched_in: place } = task.host;
  if (work === 'none') return 'It has no commits.';
  if (!holdsWork(task)) return place === 'branch' ? ['Your branch ', code(task.branch), ' stays.'] : 'Its commits stay in your repository, on another branch.';
  if (work === 'refused') return h('strong', null, 'Its work was refused by the host’s checks. Only its disk has it, so it is lost.');
  if (work === 'disk' || !place) return h('strong', null, 'Its work was not fetched, and is lost.');
  return h('strong', null, place === 'gone' ? 'Its branch is gone from your repository, so its work is lost.'
    : 'Its repository cannot be read, so this may be the only copy of its work.');
}

/** The row may be seconds old, and the job runs with --yes, so the warning comes from a fresh answer. @param {string} id */
function discard(id) {
  return ask('tasks/show', { id }).then(task => confirm(`Discard task ${id}?`, [`The result of “${task.title}” is deleted`,
    task.host.taken_over ? '. The workspace that took it over stays. ' : ', with its disk and its conversation. ', lossOf(task)].flat(),
  'Discard', async () => forget(id, await act('tasks/discard', id))), showFailure);
}

/** @param {Task} task */
export function taskButtons(task) {
  const { id, title, host } = task;
  const options = { of: `task ${id}`, disabled: isTaken(id) };
  const stop = () => confirm(`Stop task ${id}?`, `“${title}” ends now. Its work so far is kept.`, 'Stop', () => act('tasks/cancel', id));
  if (isActive(task)) return [button('Stop', stop, { ...options, kind: 'quiet' })];
  return [
    button('Discard', () => alone(id, () => discard(id)), { ...options, kind: 'quiet' }),
    holdsWork(task) && button(host.work === 'bundle' ? 'Fetch' : 'Salvage and fetch', () => act('tasks/fetch', id).then(report), options),
  ];
}

/** @param {Workspace} workspace */
function sync({ id, name, branch }) {
  dialog(`Sync ${name}`, [
    h('p', null, 'It commits what is uncommitted there, and merges in your newer commits, those on ', code(branch), ' too. ',
      'A conflict is left for the agent. A stopped workspace is started.'),
    field('From', { name: 'from' }, 'Leave it empty for the branch that it follows now. Another is followed from then on.'),
  ], [{ label: 'Sync', run: ({ from }) => alone(id, () => submit('workspace/sync', { id, from: from.trim() })).then(report) }]);
}

/** The command runs without --yes, so the warning about lost work is its own, and fresh. @param {Workspace} workspace */
function remove({ id, name }) {
  confirm(`Remove ${name}?`, 'Its disk, its conversations and the files that git ignores there are deleted. What you have fetched stays. ' +
    'If it may hold work that was not fetched, or something runs in it, you are told and asked again.',
  'Remove', async () => forget(id, await act('workspace/remove', id)));
}

/** @param {Workspace} workspace */
export function workspaceButtons(workspace) {
  const { id, name } = workspace;
  const options = { of: `workspace ${name}`, disabled: isTaken(id) };
  return [
    button('Remove', () => remove(workspace), { ...options, kind: 'quiet' }),
    ...workspace.state === 'unfinished' ? [] : [
      button('Sync', () => sync(workspace), { ...options, kind: 'quiet' }),
      button('Fetch', () => act('workspace/fetch', id).then(report), options),
    ],
  ];
}
