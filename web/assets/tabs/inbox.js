import { confirm, dialog, dialogAfter } from '../dialogs.js';
import { h } from '../dom.js';
import { ago, capital, count, now } from '../format.js';
import { start } from '../jobs.js';
import { ask, inShare, redraw, state, use, useStatus } from '../store.js';
import { button, card, code, diff, empty, list, notice, row, tag, when } from '../widgets.js';
import { REASONS } from './network.js';
import { heldCount, heldPushes } from './pushes.js';

/** @typedef {import('../types.js').Blocked} Blocked */
/** @typedef {import('../types.js').Finding} Finding */

const RECENT_SECONDS = 24 * 3600;
const HOST_LIMIT = 50;
const FILE_LIMIT = 200;

/** @param {Blocked} blocked */
const place = blocked => `${blocked.host}:${blocked.port}`;
const useLog = () => use('net/log', 4, { blocked: true, last: '1' });
const ignoredKey = () => `ignored ${state.box}`;
const ignoredHosts = () => localStorage.getItem(ignoredKey())?.split(' ').filter(Boolean) ?? [];

/** @param {string[]} places */
function setIgnored(places) {
  localStorage.setItem(ignoredKey(), places.join(' '));
  redraw();
}

/**
 * Only the proxy decides. The rules just spare us asking it about hosts that none of them mentions.
 * @param {Blocked} blocked @param {import('../types.js').Policy} policy
 */
function isAllowedNow(blocked, policy) {
  const mentioned = policy.rules.flatMap(rule => [rule.rule, ...rule.hosts])
    .some(pattern => blocked.host.endsWith(pattern.replace(/^\*|:\d+$/g, '')));
  if (policy.network !== 'open' && !mentioned) return false;
  const answer = use('net/check', 60, { target: place(blocked) });
  return !answer.error && (answer.data?.allowed ?? true);
}

// In the order of their first refusal, so that a guest cannot move a row under the pointer.
function waitingHosts() {
  const refusals = useLog().data?.blocked ?? [];
  const policy = refusals.length ? use('net/list', 15).data : undefined;
  const ignored = new Set(ignoredHosts());
  const latest = new Map();
  for (const blocked of refusals) {
    if (now() - blocked.last < RECENT_SECONDS && !(latest.get(place(blocked))?.last > blocked.last)) latest.set(place(blocked), blocked);
  }
  /** @type {Blocked[]} */
  const waiting = [];
  for (const [key, blocked] of latest) {
    if (policy && waiting.length < HOST_LIMIT && !ignored.has(key) && !isAllowedNow(blocked, policy)) waiting.push(blocked);
  }
  return waiting;
}

export function inboxCount() {
  return waitingHosts().length + (useStatus().data?.guard.risky ?? 0) + heldCount();
}

/** @param {Blocked} blocked */
function hostRow(blocked) {
  const [, rule, isPrivate] = / net allow '?([^' ]+)'?( --private)?$/.exec(blocked.command ?? '') ?? [];
  const reason = REASONS[blocked.reason] ?? blocked.reason;
  const of = place(blocked);
  /** @param {string} [time] */
  const allow = time => {
    const run = () => start('net/allow', { rule, for: time, private: Boolean(isPrivate) });
    if (blocked.reason === 'not-listed') return run();
    return confirm(`Allow ${rule}?`, `${reason}. Anything in ${state.box} will be able to reach it.`, 'Allow', run);
  };
  return row(of, code(of),
    [`${reason} · ${count(blocked.count, 'time')} · ${ago(blocked.last)}`, !rule && blocked.command && [' · to allow it: ', code(blocked.command)]],
    button('Ignore', () => setIgnored([...ignoredHosts(), of]), { kind: 'quiet', of }),
    rule && [button('Allow for an hour', () => allow('1h'), { of }), button('Allow', allow, { of })]);
}

/** It acts by the ID, which names the very version that is shown. @param {Finding} finding */
function examine({ id, path, change, reason, details, restorable, diff: text }) {
  const accept = { label: 'Accept', run: () => void start('review/accept', { id }) };
  const restore = { label: 'Restore', danger: true, run: () => void start('review/restore', { id }) };
  dialog(`${capital(change)}: ${inShare(path)}`, [
    h('p', null, capital(reason)),
    details.length > 0 && h('ul', null, details.map(detail => h('li', null, code(detail)))),
    text && diff(text),
    h('p.muted', null, restorable
      ? 'Restore puts back the accepted version, or removes a new file, and keeps a copy. Accept trusts this version.'
      : 'aibox cannot restore this one. Change it by hand, or accept it.'),
  ], restorable ? [restore, accept] : [accept], true);
}

/** @param {Finding} finding */
function fileRow(finding) {
  return row(finding.id, [code(inShare(finding.path)), tag(capital(finding.change)), finding.urgent && tag('Urgent', 'bad')],
    capital(finding.reason), button('Review', () => examine(finding), { of: inShare(finding.path) }));
}

/** @param {import('../types.js').Repository} repository */
function repositoryView({ path, branch, commits, staged, unstaged, flagged, notes, problems }) {
  /** @param {import('../dom.js').Child} title @param {string} text @param {string} [message] */
  const part = (title, text, message) => text + (message ?? '') &&
    h('details', null, h('summary', null, title), message && h('p.lines', null, message), text && diff(text));
  return h('section', null,
    h('h3', null, code(inShare(path)), ' ', tag(branch ?? 'no branch')),
    problems.map(problem => notice('bad', `Incomplete: ${problem}`)),
    notes.map(note => notice('warn', note)),
    flagged.length > 0 && notice('warn', `Hidden from git status, and compared here all the same: ${flagged.join(', ')}`),
    commits.map(commit => part([code(commit.id.slice(0, 8)), ' ', commit.message.split('\n')[0]], commit.diff,
      `${commit.author}, ${commit.date}\n\n${commit.message}`)),
    part('Staged', staged),
    part('Not staged, and untracked', unstaged),
    !commits.length && !staged && !unstaged && h('p.muted', null, 'Nothing new.'));
}

function showAllChanges() {
  void dialogAfter('Commits and changes in the share', ask('review'), ({ repositories }) =>
    [repositories.length ? repositories.map(repositoryView) : empty('The share holds no git repository')]);
}

export function inbox() {
  const hosts = waitingHosts();
  const ignored = ignoredHosts().length;
  return [
    card({
      title: 'Blocked hosts',
      hint: 'What the box tried to reach in the last day, and could not.',
      tools: ignored > 0 && button(`Show ${ignored} ignored`, () => setIgnored([]), { kind: 'quiet' }),
    }, when(useLog(), () => list(hosts.map(hostRow), 'No blocked hosts', 'When an agent needs a host that is not allowed, it appears here.')),
    hosts.length === HOST_LIMIT && h('p.more', null, `These are the first ${HOST_LIMIT}. See all with `, code('aibox net log --blocked'))),
    card({
      title: 'Risky files',
      hint: 'Changes to files that this computer runs without asking, such as git hooks.',
      tools: button('Commits and other changes', showAllChanges),
    }, when(use('review', 10, { risky: true }), ({ risky }) => [
      list(risky.slice(0, FILE_LIMIT).map(fileRow), 'No risky changes', 'aibox watches the shared folder while the box runs.'),
      risky.length > FILE_LIMIT && h('p.more', null, `${risky.length - FILE_LIMIT} more follow once these are decided.`),
    ])),
    heldPushes(),
  ];
}
