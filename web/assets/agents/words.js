// How agents, tasks and workspaces are described, on the board and on their own pages.
import { h } from '../dom.js';
import { capital, count, grouped, now, span } from '../format.js';
import { state, use } from '../store.js';
import { code, dot, notice, tag } from '../widgets.js';

/** @typedef {import('../types.js').Agent} Agent */
/** @typedef {import('../types.js').Task} Task */

const RISK_LIMIT = 10;
const HOST_LIMIT = 10;

/** @type {Map<string, import('../widgets.js').Tone>} */
const TONES = new Map([
  ['working', 'busy'], ['running', 'busy'], ['starting', 'busy'], ['collecting', 'busy'], ['waiting', 'warn'], ['finished', 'good'],
  ['queued', 'off'], ['stopping', 'off'], ['stopped', 'off'], ['cancelled', 'off'], ['unknown', 'off'],
]);
const LASTING = ['queued', 'starting', 'working', 'collecting', 'waiting', 'unknown'];
const STATE_WORDS = new Map([['waiting', 'Waiting for you'], ['timed-out', 'Timed out'], ['unfinished', 'Not fully made']]);

/** @param {...string} parts a page and an ID, or nothing for the board */
export const address = (...parts) => ['#', state.box, 'agents', ...parts].join('/');

export const useAgents = () => use('ps', 3, { box: undefined });
export const useTasks = () => use('tasks/all', 3, { box: undefined });
export const useWorkspaces = () => use('workspace/list', 5, { box: undefined });

/** @param {Agent['kind']} kind @param {string} id */
export function agentsOf(kind, id) {
  const { data, error } = useAgents();
  return data && !error ? data.filter(agent => agent.kind === kind && agent.id === id) : [];
}

/** A line break in a name could make it pass for two. @param {string} text */
export const name = text => code(text.replaceAll('\n', '\\u{a}').replaceAll('\t', '\\u{9}'));

/** @param {{from: string, base: string, repository: string}} fork @returns {[string, import('../dom.js').Child]} */
export const fromFact = ({ from, base, repository }) => ['From', [`${from} (${base.slice(0, 12)}) of `, name(repository)]];

/** @param {string} word @param {number | null} [since] */
export function stateView(word, since) {
  const words = STATE_WORDS.get(word) ?? capital(word.replaceAll('-', ' '));
  return dot(TONES.get(word) ?? 'bad', since ? `${words} · ${span(now() - since)}${LASTING.includes(word) ? '' : ' ago'}` : words);
}

/** @param {Task} task */
export const isActive = task => ['queued', 'starting', 'running', 'collecting'].includes(task.state);

/** Whether the task has the only copy of some work. @param {Task} task */
export const holdsWork = ({ host }) => (host.work === 'bundle' ? !['branch', 'elsewhere'].includes(host.fetched_in ?? '') : host.work !== 'none');

/** @param {Task} task */
export function fetchedTag({ host }) {
  if (host.fetched_in === 'gone') return tag('Its branch is gone', 'warn');
  if (host.fetched_in === 'unknown') return tag('Its repository cannot be read', 'warn');
  return host.fetched_in && tag(host.fetched_in === 'branch' ? 'Fetched' : 'Fetched, now on another branch');
}

/** @param {Task} task */
export const blockedHosts = ({ host }) => [...new Set(host.network?.blocked.map(each => `${each.host}:${each.port}`))];

/** An agent that ended well may still have printed on stderr. @param {Task} task */
export const guestError = ({ guest }) => (guest.status === 0 ? null : guest.error);

/** The host records them when a round ends. @param {Task} task @returns {[string, import('../dom.js').Child] | false} */
export function blockedFact(task) {
  const hosts = blockedHosts(task);
  const rest = hosts.slice(HOST_LIMIT);
  if (!hosts.length) return !isActive(task) && ['Blocked hosts', task.host.network ? 'None' : 'Unknown'];
  return ['Blocked hosts', [hosts.slice(0, HOST_LIMIT).join(', '),
    rest.length > 0 && h('details', null, h('summary', null, `And ${grouped(rest.length)} more`), rest.join(', '))]];
}

/** @param {Task} task */
export function taskState(task) {
  const { created, started, ended } = task.host;
  if (!isActive(task)) return stateView(task.state, ended);
  // The record does not say when a later round was queued.
  return stateView(task.state === 'running' ? 'working' : task.state, started ?? (task.follow_ups ? null : created));
}

/** The record has the count only once a round has ended. @param {Task} task */
export const tokensOf = task => (isActive(task) ? agentsOf('task', task.id)[0]?.tokens : null) ?? task.host.tokens;

/** @param {number | null | undefined} tokens */
export const tokenWords = tokens => (tokens == null ? 'Not counted' : grouped(tokens));

/** Exact, and as an option takes it. @param {number} seconds */
export const limitWords = seconds => (seconds % 60 ? `${seconds}s` : seconds % 3600 ? `${seconds / 60}m` : `${seconds / 3600}h`);

/** @param {Task} task */
export const agentWords = task => [task.harness, task.model].filter(Boolean).join(' with ');

/** @param {Task} task */
export const timeTaken = ({ host, state: word }) =>
  (host.started === null || (host.ended === null && word === 'interrupted') ? null : span((host.ended ?? now()) - host.started));

/** @param {{added?: number | null, removed?: number | null}} change */
export function lineCounts({ added, removed }) {
  if (added == null || removed == null) return null;
  return h('span.counts', null, h('span.added', null, `+${grouped(added)}`), ' ', h('span.removed', null, `−${grouped(removed)}`));
}

/** @param {Task} task */
export function workView({ host }) {
  if (host.work === 'bundle') return [`${count(host.commits, 'commit')}, ${count(host.files, 'file')} `, lineCounts(host)];
  return [{ none: 'No commits', disk: 'On its disk, to be salvaged', refused: 'Refused by the host’s checks' }[host.work]];
}

/** @param {Task} task */
export function checkTag(task) {
  if (!task.check || isActive(task)) return null;
  const status = task.guest.check?.status;
  if (status === undefined) return tag('Check did not end', 'warn');
  return status === 0 ? tag('Guest says: check passed', 'good') : tag(`Guest says: check failed (${status})`, 'bad');
}

/** @param {import('../types.js').Risk[]} risky */
export function riskNotice(risky) {
  const named = risky.slice(0, RISK_LIMIT).flatMap(({ path, kind }, index) => [index > 0 && ', ', name(path), ` (${kind})`]);
  const more = risky.length - RISK_LIMIT;
  return risky.length > 0 && notice('warn',
    ['Its commits touch files that this computer or your CI may run without asking: ', named, more > 0 && `, and ${grouped(more)} more`]);
}
