import { checkbox, confirm, dialog, dialogAfter, field, radios } from '../dialogs.js';
import { h } from '../dom.js';
import { ago, capital, count, grouped, size, span } from '../format.js';
import { start } from '../jobs.js';
import { ask, inShare, state, use } from '../store.js';
import { button, card, code, diff, empty, facts, notice, row, tag, when } from '../widgets.js';

/** @typedef {import('../types.js').Plan} Plan */
/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('../types.js').Snapshot} Snapshot */
/** @typedef {Record<string, [string, import('../widgets.js').Tone]>} Words */

const PATH_LIMIT = 500;
const NAME_LIMIT = 4;

/** @type {Words} */
const SINCE = { added: ['Added', 'good'], deleted: ['Deleted', 'bad'], modified: ['Modified', 'warn'], touched: ['Touched', 'off'] };
/** @type {Words} */
const TO_DO = { added: ['Restore', 'good'], deleted: ['Delete', 'bad'], modified: ['Replace', 'warn'], touched: ['Set time', 'off'] };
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

/** Git's own files go last, since they are many. @param {Plan['folders'][0]} folder @param {Words} words */
function folderView({ host, changes, kept, branches }, words) {
  const steps = [...kept, ...changes].sort((a, b) => Number(Boolean(a.git)) - Number(Boolean(b.git)));
  return h('section', null, h('h3', null, code(host)),
    h('ul.paths', null, branches.map(branch => branchView(branch, words)), steps.slice(0, PATH_LIMIT).map(({ path, type, change, reason }) => h('li', null,
      change ? tag(...words[change]) : tag('Leave'), code(type === 'folder' ? `${path}/` : path),
      reason && h('span.muted', null, KEPT[reason] ?? reason)))),
    steps.length > PATH_LIMIT && h('p.muted', null, `And ${count(steps.length - PATH_LIMIT, 'more path')}.`));
}

/** @param {Plan} plan @param {Words} words */
function planView(plan, words) {
  const folders = plan.folders.filter(folder => folder.changes.length + folder.kept.length);
  return h('div', null,
    plan.uncovered?.filter(Boolean).map(folder => notice('warn', ['The snapshot does not cover ', code(folder), '.'])),
    folders.length ? folders.map(folder => folderView(folder, words)) : h('p.muted', null, 'No shared file differs.'));
}

function create() {
  dialog('Create a snapshot', [
    field('Name', { name: 'name', placeholder: 'before-upgrade' }, 'Leave it empty to have one chosen.'),
    checkbox('Only the disk, without the shared folder', 'disk'),
  ], [{ label: 'Create', run: ({ name, disk }) => void start('snapshot/create', { name: name.trim(), 'disk-only': Boolean(disk) }) }]);
}

/** @param {string} name */
function revert(name) {
  return dialogAfter(`Revert ${state.box} to ${name}?`, ask('snapshot/plan', { name }), plan => [[
    h('p', null, 'The present state is saved first, as a snapshot of its own. Logins and conversations stay.'),
    plan.restarts && notice('warn', 'Reverting the disk restarts the box, which ends its shells and agents.'),
    plan.disk && plan.folders.length > 0 &&
      radios('What goes back', 'part', [['', 'The disk and the shared files'], ['share-only', 'Only the shared files'], ['disk-only', 'Only the disk']]),
    planView(plan, TO_DO),
  ], [{ label: 'Revert', danger: true, run: ({ part }) => void start('snapshot/revert', { name, ...part && { [part]: true } }) }]]);
}

/** @param {Run} run */
const overlapNames = ({ overlaps }) =>
  (overlaps ?? []).map(({ box, id, what }) => `run ${id} (${what})${box === state.box ? '' : ` of box ${box}`}`).join(', ');

/** @param {Run} run */
const goneNames = ({ uncovered }) => (uncovered?.gone ? some(uncovered.paths.slice(0, uncovered.gone).map(each => each.path), uncovered.gone) : '');

/** @param {Run} run */
function runNotices(run) {
  const [overlaps, gone] = [overlapNames(run), goneNames(run)];
  return [
    run.ended === null && notice('warn', 'Its end was not recorded, so every change since its start counts as its own, yours too.'),
    overlaps !== '' && notice('warn', `It overlaps ${overlaps}. Changes made there meanwhile count as this run’s too.`),
    gone !== '' && notice('warn', `Gone, and not covered, so undo cannot restore that: ${gone}`),
  ];
}

/** @param {string} run */
function showRun(run) {
  return dialogAfter(`What run ${run} changed`, ask('undo/diff', { run }), answer => [[
    runNotices(answer.run), answer.problems.map(problem => notice('bad', `Incomplete: ${problem}`)),
    answer.diff && diff(answer.diff, `aibox -b ${state.box} review --run ${run}`), planView(answer, SINCE),
  ]]);
}

/** @param {string} run */
function undo(run) {
  return dialogAfter(`Undo run ${run}?`, ask('undo/plan', { run }), plan => [
    [h('p', null, 'The present state is saved first, so this can be undone too.'), runNotices(plan.run), planView(plan, TO_DO)],
    [{ label: 'Undo', danger: true, run: () => void start('undo', { run }) }]]);
}

/** @param {number} time */
function moment(time) {
  const date = new Date(time * 1000);
  return h('time', { datetime: date.toISOString(), title: date.toLocaleString() }, ago(time));
}

/** @param {Snapshot} snapshot */
function snapshotRow({ name, created, origin, bytes, disk, folders }) {
  const hasFiles = folders.some(folder => folder.covered);
  const covers = [disk && 'disk', hasFiles && 'shared files'].filter(Boolean).join(' and ');
  const changes = () => dialogAfter(`Changes since ${name}`, ask('snapshot/diff', { name }), plan => [planView(plan, SINCE)]);
  const remove = () => confirm(`Delete ${name}?`, `The snapshot is gone for good. ${state.box} and its files stay as they are.`,
    'Delete', () => start('snapshot/delete', { name }));
  return row(`snapshot ${name}`,
    [name, tag(origin === 'manual' ? 'Snapshot' : `Snapshot, by ${origin}`), folders.some(folder => !folder.covered) && tag('A folder is missing', 'warn')],
    [moment(created), ` · ${covers} · ${size(bytes)}`],
    hasFiles && button('What changed', changes, { kind: 'quiet', of: name }),
    button('Delete', remove, { kind: 'quiet', of: name }),
    button('Revert', () => revert(name), { of: name }));
}

/** @param {string[] | undefined} names @param {number} [total] also counts those that the list lacks */
function some(names, total) {
  if (!names) return 'Unknown';
  const all = [...new Set(names)];
  const more = (total ?? all.length) - NAME_LIMIT;
  return all.slice(0, NAME_LIMIT).join(', ') + (more > 0 ? ` and ${more} more` : '') || 'None';
}

/** @param {Run} run */
function uncoveredText({ files, uncovered }) {
  if (!files) return 'Unknown';
  const inside = uncovered && uncovered.count > uncovered.gone
    ? `${some(uncovered.paths.slice(uncovered.gone).map(each => each.path), uncovered.count - uncovered.gone)}; all` : 'All';
  return `${inside} outside its folder`;
}

/** @param {Run} run */
function receiptView(run) {
  const { files, branches, receipt } = run;
  const [overlaps, gone] = [overlapNames(run), goneNames(run)];
  const changes = files && [files.added && `${files.added} added`, files.modified && `${files.modified} modified`,
    files.deleted && `${files.deleted} deleted`, files.git && 'git data'].filter(Boolean).join(', ');
  return facts([
    ['Files', files ? changes || (files.paths ? 'Folders only' : 'None of those covered') : 'Unknown'],
    branches?.length ? ['Branches', some(branches.map(branch => branch.name))] : null,
    gone !== '' && ['Gone, not covered', gone],
    run.elsewhere?.count ? ['Changed elsewhere, beyond undo', some(run.elsewhere.paths.map(each => inShare(each.path)))] : null,
    ['Not covered', uncoveredText(run)],
    run.journal === 'incomplete' && ['Journal', 'Incomplete, so your own changes count as the box’s too'],
    overlaps !== '' && ['Overlaps', overlaps],
    receipt && ['Risky', some(receipt.risky?.map(finding => inShare(finding.path)))],
    receipt && ['Reached', some(receipt.network?.allowed.map(each => each.host))],
    receipt && ['Blocked', some(receipt.network?.blocked.map(each => each.host))],
    receipt && ['Tokens', receipt.tokens === null ? 'Unknown' : grouped(receipt.tokens)],
  ]);
}

/** @param {Run} run */
function runRow(run) {
  const title = `Run ${run.id}`;
  const canUndo = run.covered && run.files?.paths !== 0 && ['ended', 'interrupted'].includes(run.state);
  const item = row(title,
    [title, tag(run.kind === 'undo' ? `Undo of ${run.only ? 'part of ' : ''}run ${run.undoes}` : run.harness ?? ''),
      run.state !== 'ended' && tag(capital(run.state), run.state === 'running' ? 'good' : 'warn')],
    [moment(run.started), run.ended !== null && ` · took ${span(run.ended - run.started)}`, ' · ', code(inShare(run.folder))],
    Boolean(run.files?.paths) && button('What changed', () => showRun(String(run.id)), { kind: 'quiet', of: title }),
    canUndo && button('Undo', () => undo(String(run.id)), { of: title }));
  item.classList.add('run');
  if (run.ended) item.append(receiptView(run));
  return item;
}

export function snapshots() {
  const [saved, runs] = [use('snapshot/list', 10), use('undo/list', 10)];
  return card({
    title: 'Timeline',
    hint: 'Snapshots that you can go back to, and what each agent run did.',
    tools: button('Create a snapshot', create, { kind: 'primary' }),
  }, when(saved, savedList => when(runs, runList => {
    const events = [
      ...savedList.map(snapshot => ({ time: snapshot.created, view: snapshotRow(snapshot) })),
      ...runList.map(run => ({ time: run.started, view: runRow(run) })),
    ].sort((a, b) => a.time - b.time).reverse();
    return events.length ? h('ol.rows.timeline', null, events.map(event => event.view))
      : empty('Nothing to go back to yet', ['Create a snapshot before a risky change. Each ', code('aibox run'), ' appears here by itself.']);
  })));
}
