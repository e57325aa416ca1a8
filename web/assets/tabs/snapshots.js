import { checkbox, confirm, dialog, dialogAfter, field, radios } from '../dialogs.js';
import { h } from '../dom.js';
import { ago, capital, count, grouped, size, span } from '../format.js';
import { start } from '../jobs.js';
import { failureView } from '../messages.js';
import { ask, inShare, state, use } from '../store.js';
import { button, card, code, diff, empty, facts, notice, row, tag, when } from '../widgets.js';
import { planView, SINCE, TO_DO } from './plan.js';

/** @typedef {import('../types.js').Plan} Plan */
/** @typedef {import('../types.js').Run} Run */
/** @typedef {import('../types.js').Snapshot} Snapshot */

const NAME_LIMIT = 4;

function create() {
  dialog('Create a snapshot', [
    field('Name', { name: 'name', placeholder: 'before-upgrade' }, 'Leave it empty to have one chosen.'),
    checkbox('Only the disk, without the shared folder', 'disk'),
  ], [{ label: 'Create', run: ({ name, disk }) => void start('snapshot/create', { name: name.trim(), 'disk-only': Boolean(disk) }) }]);
}

/** @param {Plan} plan @param {string} part the option that narrows it, if any */
function revertView(plan, part) {
  const disk = plan.disk && part !== 'share-only';
  return [
    disk && plan.restarts && notice('warn', 'Reverting the disk restarts the box, which ends its shells and agents.'),
    h('p', null, disk ? 'The disk goes back, and loses what was installed or written on it since.' : 'The disk stays as it is.'),
    planView(part === 'disk-only' ? { folders: [] } : plan, TO_DO, 'No shared file differs.'),
  ].filter(view => view instanceof Node);
}

/** If the files cannot go back, the disk still may. @param {Snapshot} snapshot @returns {Promise<Plan & {refusal?: string}>} */
function revertPlan({ name, disk }) {
  return ask('snapshot/plan', { name }).catch(async error => {
    if (!disk) throw error;
    return Object.assign(await ask('snapshot/plan', { name, 'disk-only': true }), { refusal: error.message });
  });
}

/** @param {Snapshot} snapshot */
function revert(snapshot) {
  const { name } = snapshot;
  return dialogAfter(`Revert ${state.box} to ${name}?`, revertPlan(snapshot), plan => {
    const hasBoth = plan.disk && plan.folders.length > 0;
    const only = plan.disk ? 'disk-only' : 'share-only';
    const outcome = h('section', null, revertView(plan, hasBoth ? '' : only));
    /** @param {Event} event */
    const onchange = event => outcome.replaceChildren(...revertView(plan, /** @type {HTMLInputElement} */ (event.target).value));
    return [[
      h('p', null, 'The present state is saved first, as a snapshot of its own. Logins and conversations stay.'),
      plan.refusal && failureView(plan.refusal),
      hasBoth && h('div', { onchange },
        radios('What goes back', 'part', [['', 'The disk and the shared files'], ['share-only', 'Only the shared files'], ['disk-only', 'Only the disk']])),
      outcome,
    ], [{
      label: hasBoth || !plan.disk ? 'Revert' : 'Revert the disk',
      danger: true,
      run: ({ part = only }) => void start('snapshot/revert', { name, ...part && { [part]: true } }),
    }]];
  });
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
    overlaps !== '' && notice('warn', `It overlaps ${overlaps}. Changes made there meanwhile count as this run’s too.`),
    gone !== '' && notice('warn', `Gone, and not covered, so undo cannot restore that: ${gone}`),
  ];
}

/** @param {string} run */
function showRun(run) {
  return dialogAfter(`What run ${run} changed`, ask('undo/diff', { run }), answer => [[
    runNotices(answer.run), answer.problems.map(problem => notice('bad', `Incomplete: ${problem}`)),
    planView(answer, SINCE, 'No covered file changed.'), answer.diff && diff(answer.diff, `aibox -b ${state.box} review --run ${run}`),
  ]]);
}

/** @param {string} run */
function undo(run) {
  return dialogAfter(`Undo run ${run}?`, ask('undo/plan', { run }), plan => [
    [h('p', null, 'The present state is saved first, so this can be undone too.'), runNotices(plan.run), planView(plan, TO_DO, 'Nothing is left to take back.')],
    [{ label: 'Undo', danger: true, run: () => void start('undo', { run }) }]]);
}

/** @param {number} time */
function moment(time) {
  const date = new Date(time * 1000);
  return h('time', { datetime: date.toISOString(), title: date.toLocaleString() }, ago(time));
}

/** @param {Snapshot} snapshot */
function snapshotRow(snapshot) {
  const { name, created, origin, bytes, disk, folders } = snapshot;
  const hasFiles = folders.some(folder => folder.covered);
  const covers = [disk && 'disk', hasFiles && 'shared files'].filter(Boolean).join(' and ');
  const changes = () => dialogAfter(`Changes since ${name}`, ask('snapshot/diff', { name }), plan => [planView(plan, SINCE, 'No file that the snapshot covers has changed.')]);
  const remove = () => confirm(`Delete ${name}?`, `The snapshot is gone for good. ${state.box} and its files stay as they are.`,
    'Delete', () => start('snapshot/delete', { name }));
  return row(`snapshot ${name}`,
    [name, tag(origin === 'manual' ? 'Snapshot' : `Snapshot, by ${origin}`), folders.some(folder => !folder.covered) && tag('A folder is missing', 'warn')],
    [moment(created), ` · ${covers} · ${size(bytes)}`],
    hasFiles && button('What changed', changes, { kind: 'quiet', of: name }),
    button('Delete', remove, { kind: 'quiet', of: name }),
    button('Revert', () => revert(snapshot), { of: name }));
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

/** @param {NonNullable<Run['left']>} left @returns {[string, string]} */
function leftFact({ paths, git, branches }) {
  const history = branches.length ? `branch ${some(branches.map(branch => branch.name))}, with its commits` : git && 'git data, with any commits';
  return ['Left by the undo', capital([history, paths && count(paths, 'path')].filter(Boolean).join('; '))];
}

/** @param {string} title @param {import('../types.js').Calls[] | null | undefined} used @returns {[string, string] | null} */
function callsFact(title, used) {
  if (used === null) return [title, 'Unknown'];
  const texts = used?.map(({ name, sent, refused }) => `${name}: ${sent} sent${refused ? `, ${refused} refused` : ''}`);
  return texts?.length ? [title, texts.join('; ')] : null;
}

/** @param {Run} run */
function receiptView(run) {
  const { files, branches, receipt } = run;
  const [overlaps, gone] = [overlapNames(run), goneNames(run)];
  const changes = files && [files.added && `${files.added} added`, files.modified && `${files.modified} modified`,
    files.deleted && `${files.deleted} deleted`, files.git && 'git data'].filter(Boolean).join(', ');
  return facts([
    run.left && leftFact(run.left),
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
    callsFact('API calls', receipt?.apis),
    callsFact('Tool calls', receipt?.tools),
    receipt?.memory?.killed.length ? ['Ended for lack of memory', some(receipt.memory.killed)] : null,
    receipt && ['Tokens', receipt.tokens === null ? 'Unknown' : grouped(receipt.tokens)],
  ]);
}

/** @param {Run} run */
function runRow(run) {
  const title = `Run ${run.id}`;
  const canUndo = run.covered && run.files?.paths !== 0 && (run.left !== null || ['ended', 'interrupted'].includes(run.state));
  const item = row(title,
    [title, tag(run.kind === 'undo' ? `Undo of ${run.only ? 'part of ' : ''}run ${run.undoes}` : run.harness ?? ''),
      run.state !== 'ended' && tag(run.left ? 'Undone in part' : capital(run.state), run.state === 'running' ? 'good' : 'warn')],
    [moment(run.started), run.ended !== null && ` · took ${span(run.ended - run.started)}`, ' · ', code(inShare(run.folder))],
    Boolean(run.files?.paths) && button('What changed', () => showRun(String(run.id)), { kind: 'quiet', of: title }),
    canUndo && button('Undo', () => undo(String(run.id)), { of: title }));
  item.classList.add('run');
  if (run.ended) item.append(receiptView(run));
  else if (run.left) item.append(facts([leftFact(run.left)]));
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
