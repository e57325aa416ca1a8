import { confirm, dialog } from '../dialogs.js';
import { h } from '../dom.js';
import { ago, capital, count, grouped, now, span } from '../format.js';
import { start } from '../jobs.js';
import { use } from '../store.js';
import { button, card, code, dot, facts, failure, list, notice, output, row, tag, when } from '../widgets.js';

/** @typedef {import('../types.js').Task} Task */

const ACTIVE = ['queued', 'starting', 'running', 'collecting'];

/** @param {Task} task */
function stateOf({ state }) {
  const words = capital(state.replaceAll('-', ' '));
  if (ACTIVE.includes(state)) return dot('warn', words);
  return dot(state === 'finished' ? 'good' : state === 'cancelled' ? 'off' : 'bad', words);
}

/** @param {Task} task */
function workOf({ host }) {
  const words = { none: 'No commits', disk: 'On its disk, to be salvaged', refused: 'Refused' };
  return host.work === 'bundle' ? `${count(host.commits, 'commit')}, ${count(host.files, 'file')}` : words[host.work];
}

/** What the host saw is kept apart from what the guest claims. @param {import('../types.js').Answers['tasks/show']} task */
function detailView(task) {
  const { host, guest } = task;
  const ended = !ACTIVE.includes(task.state);
  return [
    facts([
      ['State', stateOf(task)],
      ['Harness', [task.harness, task.model].filter(Boolean).join(', ')],
      host.started !== null && ['Time', span((host.ended ?? now()) - host.started)],
      host.tokens !== null && ['Tokens', grouped(host.tokens)],
      ended && ['Work', workOf(task)],
      host.fetched !== null && ['Branch', code(task.branch)],
      ['Repository', code(task.repository)],
    ]),
    host.error && failure(host.error),
    host.risky.length > 0 && notice('warn', `It touches risky files: ${host.risky.map(file => file.path).join(', ')}`),
    h('details', null, h('summary', null, 'Prompt'), h('p.lines', null, task.prompt)),
    (guest.answer || guest.error) && h('section', null, h('h3', null, 'What the agent says'), h('p.lines', null, guest.answer ?? guest.error)),
    h('section', null, h('h3', null, 'Progress'), output(task.progress.join('\n') || 'Nothing yet.', 'Progress')),
  ];
}

/** @param {Task} task */
function taskRow(task) {
  const { id, host } = task;
  const active = ACTIVE.includes(task.state);
  const of = `task ${id}`;
  const hasWork = !active && ['bundle', 'disk'].includes(host.work) && host.fetched === null;
  const show = () => dialog(`Task ${id}`, () => when(use('tasks/show', 2, { id }), detailView), [], true);
  const cancel = () => confirm(`Stop task ${id}?`, `“${task.title}” ends now. Its work so far is kept.`, 'Stop', () => start('tasks/cancel', { id }));
  const discard = () => confirm(`Discard task ${id}?`, `The result of “${task.title}” is deleted${hasWork ? ', with its commits, which were not fetched' : ''}.`,
    'Discard', () => start('tasks/discard', { id }));
  return row(id, [task.title, stateOf(task), host.risky.length > 0 && tag('Risky files', 'warn'), host.fetched !== null && tag('Fetched')],
    [code(id), ` · ${task.harness} · ${ago(host.created)}`, !active && ` · ${workOf(task)}`],
    active ? button('Stop', cancel, { kind: 'quiet', of }) : button('Discard', discard, { kind: 'quiet', of }),
    button(active ? 'Follow' : 'Result', show, { of }),
    hasWork && button('Fetch', () => start('tasks/fetch', { id }), { of }));
}

export function tasks() {
  return card({ title: 'Unattended tasks', hint: 'Each works on a clone in a throw-away box. Fetch makes its commits a branch of yours.' },
    when(use('tasks/list', 3), all =>
      list(all.map(taskRow), 'No tasks yet', ['Start one in a repository: ', code('aibox task --detach "Fix the failing test"')])));
}
