import { confirm, dialog, dialogAfter } from '../dialogs.js';
import { h } from '../dom.js';
import { ago, capital, count } from '../format.js';
import { start } from '../jobs.js';
import { ask, inShare, state, use } from '../store.js';
import { HOST_LIMIT, ignoredHosts, place, setIgnored, useLog, waitingHosts } from '../waiting.js';
import { button, card, code, diff, empty, list, notice, row, tag, when } from '../widgets.js';
import { heldItems } from './held.js';
import { REASONS } from './network.js';

/** @typedef {import('../types.js').Blocked} Blocked */
/** @typedef {import('../types.js').Finding} Finding */

const FILE_LIMIT = 200;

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
  return row(finding.id, [code(inShare(finding.path)), tag(capital(finding.change)), finding.by === 'box' && tag('By the box'),
    finding.urgent && tag('Urgent', 'bad')],
    capital(finding.reason), button('Review', () => examine(finding), { of: inShare(finding.path) }));
}

/** @param {Finding[]} findings @param {string} ifEmpty @param {string} [hint] */
function fileList(findings, ifEmpty, hint) {
  return [
    list(findings.slice(0, FILE_LIMIT).map(fileRow), ifEmpty, hint),
    findings.length > FILE_LIMIT && h('p.more', null, `${findings.length - FILE_LIMIT} more follow once these are decided.`),
  ];
}

function ownChanges() {
  const own = use('review', 10, { risky: true }).data?.own ?? [];
  return own.length > 0 && card({
    title: 'Your own changes',
    hint: 'Made on this computer, so they raise no alarm. A file that you copied from the box is here too.',
  }, fileList(own, ''));
}

/** @param {string} ref */
const refName = ref => (ref === 'HEAD' ? 'no branch' : ref.replace(/^refs\/heads\//, ''));

/** @param {import('../types.js').Repository} repository */
function repositoryView({ path, branch, commits, staged, unstaged, flagged, notes, problems }) {
  /** @param {import('../dom.js').Child} title @param {string} text @param {string} [message] */
  const part = (title, text, message) => text + (message ?? '') &&
    h('details', null, h('summary', null, title), message && h('p.lines', null, message), text && diff(text));
  /** @param {string} ref */
  const commitsOn = ref => h('section', { 'aria-label': `Commits on ${refName(ref)} of ${inShare(path)}` },
    h('p', null, 'Commits on ', tag(refName(ref))),
    commits.filter(commit => commit.ref === ref).map(commit => part([code(commit.id.slice(0, 8)), ' ', commit.message.split('\n')[0]], commit.diff,
      `${commit.author}, ${commit.date}\n\n${commit.message}`)));
  return h('section', null,
    h('h3', null, code(inShare(path))),
    problems.map(problem => notice('bad', `Incomplete: ${problem}`)),
    notes.map(note => notice('warn', note)),
    flagged.length > 0 && notice('warn', `Hidden from git status, and compared here all the same: ${flagged.join(', ')}`),
    [...new Set(commits.map(commit => commit.ref))].map(commitsOn),
    staged + unstaged && h('section', null, h('p', null, 'Not committed, on ', tag(branch ?? 'no branch')),
      part('Staged', staged), part('Not staged, and untracked', unstaged)),
    !commits.length && !staged && !unstaged && h('p.muted', null, 'Nothing new.'));
}

function showAllChanges() {
  void dialogAfter('Commits and changes in the share', ask('review'), ({ repositories }) =>
    [repositories.length ? repositories.map(repositoryView) : empty('The share holds no git repository')]);
}

export function inbox() {
  const hosts = waitingHosts();
  const ignored = ignoredHosts().length;
  const hostList = () => list(hosts.map(hostRow), 'No blocked hosts', 'When an agent needs a host that is not allowed, it appears here.');
  return [
    heldItems(),
    card({
      title: 'Blocked hosts',
      hint: 'What the box tried to reach in the last day, and could not.',
      tools: ignored > 0 && button(`Show ${ignored} ignored`, () => setIgnored([]), { kind: 'quiet' }),
    }, when(useLog(), ({ blocked }) => (blocked.length ? when(use('net/list', 15), hostList) : hostList())),
    hosts.length === HOST_LIMIT && h('p.more', null, `These are the first ${HOST_LIMIT}. See all with `, code('aibox net log --blocked'))),
    card({
      title: 'Risky files',
      hint: 'Changes to files that this computer runs without asking, such as git hooks.',
      tools: button('Commits and other changes', showAllChanges),
    }, when(use('review', 10, { risky: true }), ({ risky }) =>
      fileList(risky, 'No risky changes', 'aibox watches the shared folder while the box runs.'))),
    ownChanges(),
  ];
}
