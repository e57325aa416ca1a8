// The inbox's rows of pushes that the git gate holds.
import { dialogAfter } from '../dialogs.js';
import { h } from '../dom.js';
import { ago, count } from '../format.js';
import { start } from '../jobs.js';
import { ask } from '../store.js';
import { button, code, diff, notice, row, tag } from '../widgets.js';

/** @typedef {import('../types.js').Push} Push */

/** @param {string} label @param {import('../types.js').PushedCommit[]} commits @param {number} total @param {import('../widgets.js').Tone} [tone] */
function commitList(label, commits, total, tone) {
  return total > 0 && [
    h('ul.paths', { 'aria-label': label }, commits.map(({ id, author, subject }) =>
      h('li', null, tag(id.slice(0, 8), tone), h('span', null, subject, ' ', h('span.muted', null, author))))),
    total > commits.length && h('p.muted', null, `And ${count(total - commits.length, 'older commit')}.`),
  ];
}

/** @param {Push['branches'][0]} branch */
function branchView({ name, old, forced, commit_count: total, commits, lost_count: lostCount = 0, lost }) {
  return h('section', null,
    h('h3', null, code(name), ' ', !old && tag('New branch'), forced && tag('Force push', 'bad')),
    forced && notice('bad', lost ? `The remote’s branch loses ${count(lostCount, 'commit')}:`
      : `The remote’s branch, now at ${old?.slice(0, 8)}, loses commits. An earlier aibox held this push, and did not record which.`),
    lost && commitList(`Lost from ${name}`, lost, lostCount, 'bad'),
    forced && h('p', null, total ? `It gains ${count(total, 'commit')}:` : 'It gains none.'),
    commitList(`New on ${name}`, commits, total));
}

/** The ID names fixed commits, so what is approved is what was shown. @param {Push} push @param {string} box */
function examine({ id, remote }, box) {
  return dialogAfter(`Push to ${remote}?`, ask('git/show', { id, box }), push => [[
    push.risky.length > 0 && notice('warn', `It touches risky files: ${push.risky.map(file => file.path).join(', ')}`),
    push.diff_truncated && notice('warn', 'The changes are too long, and only their start is shown.'),
    push.branches.map(branchView),
    push.diff && diff(push.diff, `aibox inbox ${id}`),
  ], [
    { label: 'Reject', danger: true, run: () => void start('git/reject', { id, box }) },
    { label: 'Approve and push', run: () => void start('git/approve', { id, box }) },
  ]]);
}

/** @param {Push} push @param {string} box @param {import('../dom.js').Child} origin */
export function pushRow(push, box, origin) {
  const names = push.branches.map(branch => branch.name).join(', ');
  const commits = push.branches.reduce((sum, branch) => sum + branch.commit_count, 0);
  const lost = push.branches.reduce((sum, branch) => sum + (branch.lost_count ?? 0), 0);
  return row(push.id,
    [code(names), origin, push.branches.some(branch => branch.forced) && tag('Force push', 'bad'), push.risky.length > 0 && tag('Risky files', 'warn')],
    `${count(commits, 'commit')} for ${push.remote}${lost ? `, which loses ${count(lost, 'commit')}` : ''} · ${ago(push.time)}`,
    button('Review', () => examine(push, box), { of: `push of ${names}` }));
}
