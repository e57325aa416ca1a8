// The paths and branches of a plan: what has changed, or what an undo or a revert would change.
import { h, patch } from '../dom.js';
import { count, grouped } from '../format.js';
import { pager } from '../pager.js';
import { code, tag } from '../widgets.js';

/** @typedef {import('../types.js').Plan} Plan */
/** @typedef {import('../types.js').Step} Step */
/** @typedef {Record<string, [string, import('../widgets.js').Tone]>} Words */

const PATHS_A_PAGE = 100;

/** @type {Words} */
export const SINCE = { added: ['Added', 'good'], deleted: ['Deleted', 'bad'], modified: ['Modified', 'warn'], touched: ['Touched', 'off'] };
/** @type {Words} */
export const TO_DO = { added: ['Restore', 'good'], deleted: ['Delete', 'bad'], modified: ['Replace', 'warn'], touched: ['Set time', 'off'] };
/** @type {Record<string, string>} */
const KEPT = {
  edited: 'changed since', history: 'the history has moved on', unsaved: 'could not be saved', blocked: 'something is in the way',
  database: 'its database cannot go back as a whole', 'work-tree': 'another worktree is using it', damaged: 'its saved copy is damaged',
  both: 'you changed it too, during the run',
};

/** @param {import('../types.js').Branch} branch @param {Words} words */
function branchView({ name, git, from, to, reason }, words) {
  const change = from && to ? tag(words === SINCE ? 'Moved' : 'Move', 'warn') : tag(...words[to ? 'added' : 'deleted']);
  const commits = [from, to].flatMap(commit => commit?.slice(0, 7) ?? []).join(' to ');
  return h('li', null, reason ? tag('Leave') : change, code(`branch ${name} of ${git}/`), h('span.muted', null, reason ? KEPT[reason] : commits));
}

/** Git's own files are many and say little, but the loss of a whole git folder matters. @param {Step} step */
const isGitData = ({ git, path, change, risky }) => git !== null && !risky && !(path === git && change === 'deleted');

/** Risky files, deletions, what is left, other changes, changed times, and git's data. @param {Step} step */
function rank(step) {
  const { risky, change, reason } = step;
  return [risky, change === 'deleted', reason, change !== 'touched', true].findIndex(Boolean) + (isGitData(step) ? 5 : 0);
}

/** @param {Step} step @param {Words} words */
function stepView({ path, type, change, reason, risky }, words) {
  return h('li', null, change ? tag(...words[change]) : tag('Leave'), code(type === 'folder' ? `${path}/` : path),
    risky && tag('Risky', 'warn'), reason && h('span.muted', null, KEPT[reason] ?? reason));
}

/** What all the pages hold. @param {Step[]} steps @param {Words} words */
function totals(steps, words) {
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const step of steps) {
    const word = isGitData(step) ? 'Git data' : step.change ? words[step.change][0] : 'Leave';
    for (const each of step.risky ? ['Risky', word] : [word]) sums.set(each, (sums.get(each) ?? 0) + 1);
  }
  return [...sums].map(([word, sum]) => `${word}: ${grouped(sum)}`).join(' · ');
}

/** @param {Plan['folders'][0]} folder @param {Words} words */
function folderView({ host, changes, kept, branches }, words) {
  const steps = [...kept, ...changes].sort((a, b) => rank(a) - rank(b));
  const pages = Math.ceil(steps.length / PATHS_A_PAGE);
  const section = h('section');
  /** @param {number} page */
  function show(page) {
    const first = page * PATHS_A_PAGE;
    const shown = steps.slice(first, first + PATHS_A_PAGE);
    patch(section, [...h('div', null,
      h('h3', null, code(host)),
      branches.length > 0 && h('ul.paths', { 'data-key': 'branches' }, branches.map(branch => branchView(branch, words))),
      pages > 1 && h('div.lead', null, h('p.muted', null, totals(steps, words)),
        pager('page of paths', page, pages, show, `${grouped(first + 1)} to ${grouped(first + shown.length)} of ${count(steps.length, 'path')}`)),
      h('ul.paths', { 'aria-label': 'Paths' }, shown.map(step => stepView(step, words)))).childNodes]);
  }
  show(0);
  return section;
}

/** @param {Plan} plan @param {Words} words @param {string} ifSame what to say of folders in which nothing differs */
export function planView(plan, words, ifSame) {
  const folders = plan.folders.filter(folder => folder.changes.length + folder.kept.length);
  if (folders.length) return h('div', null, folders.map(folder => folderView(folder, words)));
  return h('p', null, plan.folders.length ? ifSame : 'The shared files stay as they are, with all that has changed in them since.');
}
