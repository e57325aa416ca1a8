// Every agent of every box. "aibox ps" says what each is doing, and the lists of workspaces and tasks add the rest.
import { h } from '../dom.js';
import { count, grouped } from '../format.js';
import { redraw } from '../store.js';
import { actions, button, card, code, dot, linkButton, list, tag, when } from '../widgets.js';
import { taskButtons, workspaceButtons } from './actions.js';
import { startButton } from './forms.js';
import {
  address, agentsOf, agentWords, blockedHosts, checkTag, fetchedTag, isActive, name, stateView, taskState, tokensOf, useAgents, useTasks,
  useWorkspaces, workView,
} from './words.js';

/** @typedef {import('../dom.js').Child} Child */
/** @typedef {import('../types.js').Agent} Agent */
/** @typedef {import('../types.js').Task} Task */
/** @typedef {import('../types.js').Workspace} Workspace */

const TASKS_AT_A_TIME = 25;

let endedTasksShown = TASKS_AT_A_TIME;

/**
 * @param {Child} doing @param {string | null} harness @param {string | null} branch @param {number | null} tokens
 * @param {boolean} [isShared] the count is also of other agents in the same box
 */
function agentLine(doing, harness, branch, tokens, isShared) {
  return h('div.agent', null, h('span', null, doing), h('span', null, harness),
    h('span', null, branch && [h('span.unseen', null, 'branch '), name(branch)]),
    h('span', null, tokens !== null && [isShared && 'At most ', count(tokens, 'token')]));
}

/** @param {Agent} agent */
const lineOf = agent => agentLine(stateView(agent.state, agent.since), agent.harness, agent.branch, agent.tokens, agent.tokens_shared);

/** @param {string} key @param {Child} title @param {Child} detail @param {Child} lines @param {...Child} buttons */
function boardRow(key, title, detail, lines, ...buttons) {
  return h('li.row', { 'data-key': key },
    h('div.about', null, h('div.title', null, title), h('div.muted', null, detail)), actions(...buttons), lines);
}

/** @param {Agent} agent @param {number} index */
function boxRow(agent, index) {
  return boardRow(`${agent.box} ${index}`, h('a', { href: `#/${agent.box}/overview` }, agent.box), agent.folder && name(agent.folder), lineOf(agent));
}

/** @param {Workspace} workspace */
export function workspaceLines({ id, state, harness, branch }) {
  const agents = agentsOf('workspace', id);
  if (!agents.length || state === 'unfinished') return [agentLine(stateView(state), harness, branch, null)];
  // "Stopped" would read as if its box were.
  return agents.map(agent => (agent.state === 'stopped' && state === 'running'
    ? agentLine(dot('off', 'No agent running'), agent.harness, agent.branch, agent.tokens) : lineOf(agent)));
}

/** @param {Workspace} workspace */
function workspaceRow(workspace) {
  const { id } = workspace;
  const isBroken = ['broken', 'paused'].includes(workspace.state);
  return boardRow(id, [workspace.name, workspace.locked && tag('Locked'), isBroken && tag(`Its box is ${workspace.state}`, 'bad')],
    [code(id), ` · from ${workspace.project} · `, name(workspace.repository)], workspaceLines(workspace),
    workspaceButtons(workspace), linkButton('Open', address('workspace', id), `workspace ${workspace.name}`));
}

/** @param {Task} task @param {Task[]} all */
function taskRow(task, all) {
  const { id, host, group } = task;
  const attempts = group ? all.filter(other => other.group === group).reverse() : [];
  const active = isActive(task);
  const blocked = blockedHosts(task).length;
  return boardRow(id,
    [task.title, attempts.length > 1 && tag(`Attempt ${attempts.indexOf(task) + 1} of ${attempts.length}`), checkTag(task),
      host.risky.length > 0 && tag('Risky files', 'warn'), blocked > 0 && tag(count(blocked, 'blocked host'), 'warn'), fetchedTag(task)],
    [code(id), ` · from ${task.box}${task.on ? ` on ${task.on}` : ''} · `, active ? name(task.repository) : workView(task)],
    agentLine(taskState(task), agentWords(task), task.branch, tokensOf(task)),
    taskButtons(task), group && attempts.length > 1 && linkButton('Compare', address('attempts', group), `task ${id}`),
    linkButton(active ? 'Follow' : 'Open', address('task', id), `task ${id}`));
}

/** One that has not ended is always listed, however old. @param {Task[]} all */
function taskList(all) {
  const left = new Set(all.filter(task => !isActive(task)).slice(endedTasksShown));
  const showMore = () => {
    endedTasksShown += TASKS_AT_A_TIME;
    redraw();
  };
  return [
    list(all.filter(task => !left.has(task)).map(task => taskRow(task, all)), 'No tasks yet', 'Give an agent a job, and read its work when it is done.'),
    left.size > 0 && h('div.more', null, actions(h('span.muted', null, `And ${count(left.size, 'older task')}.`), button('Show more', showMore))),
  ];
}

/** @param {Agent[]} agents */
function summary(agents) {
  const counts = [['waiting', 'Waiting for you'], ['working', 'Working'], ['finished', 'Finished']].map(([word, title]) =>
    h('div.card.gauge', null, h('h2', null, title), h('strong', null, grouped(agents.filter(agent => agent.state === word).length))));
  return h('div.gauges.summary', { 'data-key': 'summary' }, counts);
}

export function board() {
  const agents = useAgents();
  return [
    h('div.lead', { 'data-key': 'lead' },
      h('p.muted', null, 'Of all your boxes. What an agent is doing, and its branch, are its guest’s claims. The host counts the tokens.'), startButton()),
    agents.data && !agents.error && summary(agents.data),
    card({ title: 'In your boxes', hint: 'These work in a shared folder.' },
      when(agents, all => list(all.filter(agent => agent.kind === 'box').map(boxRow), 'No agent is running', ['Start one: ', code('aibox run')]))),
    card({ title: 'Workspaces', hint: 'Each is a lasting copy of a box, with its own clone.' },
      when(useWorkspaces(), all => list(all.map(workspaceRow), 'No workspaces', ['Start an agent in one: ', code('aibox run -w NAME')]))),
    card({ title: 'Tasks', hint: 'Each works unattended, on a clone in a throw-away box. Fetch makes its commits a branch of yours.' },
      when(useTasks(), taskList)),
  ];
}
