// The forms that start a task, and that give it another round.
import { harnessList } from '../box-fields.js';
import { checkbox, dialog, field, valuesOf } from '../dialogs.js';
import { h } from '../dom.js';
import { grouped } from '../format.js';
import { isBusy, submit } from '../jobs.js';
import { state, use, useStatus } from '../store.js';
import { button } from '../widgets.js';
import { alone, isTaken, report } from './actions.js';
import { address, limitWords, useTasks, useWorkspaces } from './words.js';

/** @typedef {import('../api.js').Fields} Fields */
/** @typedef {import('../types.js').Task} Task */
/** @typedef {Record<string, string>} Values */

// The server takes a body of 64 KiB, and the box's name is yet to be added.
const FIELD_BYTES = 65000;
const NEW_TASK = 'new task';
// "aibox task" prints the folder of each attempt.
const TASK_FOLDER = /^\/.*\/tasks\/([0-9a-f]{8})\n/gm;
const SWITCHES = ['history', 'dirty', 'locked', 'clean'];

/** What was typed into a form that started nothing, since a stray Escape must not lose a long prompt. @type {Map<string, Values>} */
const drafts = new Map();

/** @param {...import('../dom.js').Child} fields */
const columns = (...fields) => h('div.columns', null, ...fields);

/** @param {string} text */
const listOf = text => text.split(',').map(each => each.trim()).filter(Boolean);

/** @param {string} label */
const promptField = label => field(label, { name: 'prompt', rows: 6, required: true, spellcheck: 'true' });

/** @param {Values} placeholders @param {string} tokensHint */
function limitFields({ timeout, tokens, turns }, tokensHint) {
  return columns(
    field('Time limit', { name: 'timeout', placeholder: timeout }, 'Such as 20m or 2h.'),
    field('Token limit', { name: 'max-tokens', placeholder: tokens }, tokensHint),
    field('Turn limit', { name: 'max-turns', inputmode: 'numeric', placeholder: turns }, 'The guest counts these.'));
}

/** @param {HTMLDialogElement} element @param {Values} draft */
function restore(element, draft) {
  for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (element.querySelectorAll('input, textarea'))) {
    if (input.type === 'checkbox') input.checked = listOf(draft[input.name] ?? '').includes(input.value);
    else input.value = draft[input.name];
    const section = input.closest('details');
    if (section && (input.checked || input.value !== input.defaultValue) && draft[input.name]) section.open = true;
  }
}

/**
 * @param {{title: string, label: string, route: string, id: string}} form @param {import('../dom.js').Child} body
 * @param {(values: Values) => Fields} fieldsOf gives the fields that differ from what was typed
 * @param {(job: import('../types.js').Job) => void} [then]
 */
function promptForm({ title, label, route, id }, body, fieldsOf, then) {
  const key = `${state.box} ${id}`;
  /** @param {Values} values */
  async function run(values) {
    const typed = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value.trim()]));
    const fields = { ...typed, ...fieldsOf(typed), prompt: values.prompt };
    if (new Blob([JSON.stringify(fields)]).size > FIELD_BYTES) {
      throw new Error('The prompt is too long for the console, which takes about 64 KB. Give it in a file: aibox task -f FILE');
    }
    const job = await alone(id, () => submit(route, fields));
    if (!job) throw new Error('Another job is at work on it. Try again when that has ended.');
    drafts.delete(key);
    if (element.open) then?.(job);
    report({ ...job, output: job.output?.replace(TASK_FOLDER, '') });
  }
  const element = dialog(title, body, [{ label, run }], true);
  const form = /** @type {HTMLFormElement} */ (element.querySelector('form'));
  const draft = drafts.get(key);
  if (draft) restore(element, draft);
  form.oninput = () => drafts.set(key, valuesOf(form));
  element.querySelector('textarea')?.focus();
}

/** The console's commands start in "/", where a relative path would mean nothing. @param {string} folder @param {string | null} [share] */
function fullPath(folder, share) {
  if (folder.startsWith('/')) return folder;
  if (!share || folder.startsWith('~')) throw new Error(`Give the repository's full path, from "/", in place of ${folder}`);
  return `${share}/${folder}`;
}

/** @param {import('../types.js').Job} job */
function showStarted(job) {
  const ids = [...(job.output ?? '').matchAll(TASK_FOLDER)].map(match => match[1]);
  if (ids.length) location.assign(address(ids.length > 1 ? 'attempts' : 'task', ids[0]));
}

const useHarnesses = () => use('setup/answers', 300);

/** @param {string} id @param {string[]} values */
const datalist = (id, values) => h('datalist', { id }, [...new Set(values)].map(value => h('option', { value })));

function startForm() {
  const share = useStatus().data?.share;
  const known = [...useTasks().data?.filter(task => task.box === state.box) ?? [],
    ...useWorkspaces().data?.filter(workspace => workspace.project === state.box) ?? []];
  promptForm({ title: `Start a task from ${state.box}`, label: 'Start', route: 'tasks/start', id: NEW_TASK }, [
    promptField('Prompt'),
    field('Repository', { name: 'folder', value: share, required: true, list: 'repositories' },
      share ? 'A full path, or one inside the share.' : 'A full path.'),
    datalist('repositories', known.map(each => each.repository)),
    columns(
      field('Check', { name: 'check', placeholder: 'make test' }, 'Runs in the clone after the agent, if given.'),
      field('Attempts', { name: 'attempts', type: 'number', min: 1, max: 32, value: 1, required: true }, 'Each is a task of its own, to compare.')),
    h('details', null, h('summary', null, 'What it starts with'),
      field('From', { name: 'from', placeholder: 'HEAD' }, 'A branch, a tag or a commit.'),
      checkbox('That commit’s history and tags', 'history'),
      checkbox('My uncommitted work, on top of HEAD', 'dirty'),
      checkbox('A locked box, for code that I do not trust: no sudo, a read-only system', 'locked'),
      checkbox('The bare image, without this box’s tools and files', 'clean')),
    h('details', null, h('summary', null, 'Agent and model'), columns(
      harnessList('Agent', 'harness', useHarnesses().data?.harnesses.filter(each => each.agent) ?? [], [],
        useHarnesses().error ?? 'With none, the box’s first. Several take turns among the attempts.'),
      field('Model', { name: 'model', placeholder: 'The agent’s own' }, 'One for all, or several, with commas between.'))),
    h('details', null, h('summary', null, 'Where it runs'),
      field('Machine', { name: 'on', placeholder: 'This computer', list: 'machines' },
        'A host that your ssh reaches without a question, slurm, or slurm:PARTITION. It uses its own keys.'),
      datalist('machines', useTasks().data?.flatMap(task => task.on ?? []) ?? [])),
    h('details', null, h('summary', null, 'Limits'),
      limitFields({ timeout: '1h', tokens: 'None', turns: 'None' }, 'Such as 2M, for all attempts together. It needs an API key.')),
  ], values => ({
    ...Object.fromEntries(SWITCHES.map(name => [name, name in values])),
    folder: fullPath(values.folder, share), harness: listOf(values.harness ?? ''), model: listOf(values.model),
  }), showStarted);
}

/** @param {Task} task */
function continueForm({ id, check, model, limits }) {
  const tokens = limits.tokens ? `What is left of ${grouped(limits.tokens)}` : 'None';
  const present = { timeout: limitWords(limits.seconds), tokens, turns: String(limits.turns ?? 'None') };
  promptForm({ title: `Continue task ${id}`, label: 'Continue', route: 'tasks/continue', id }, [
    promptField('Prompt'),
    h('p.muted', null, 'The agent goes on with the same conversation and files. What you leave empty stays as it was.'),
    columns(field('Check', { name: 'check', placeholder: check ?? 'None' }), field('Model', { name: 'model', placeholder: model ?? 'The agent’s own' })),
    h('details', null, h('summary', null, 'Limits'), limitFields(present, 'On top of those that it has spent.')),
  ], () => ({ id }));
}

export function startButton() {
  const ready = [useStatus(), useHarnesses()].every(({ data, error }) => data || error);
  return button('Start a task', startForm, { kind: 'primary', disabled: !ready || isTaken(NEW_TASK) || isBusy('tasks/start') });
}

/** @param {Task} task */
export function continueButton(task) {
  const hasRun = task.host.started !== null || Boolean(task.follow_ups);
  return hasRun && !task.on && !task.host.taken_over && button('Continue', () => continueForm(task), { of: `task ${task.id}`, disabled: isTaken(task.id) });
}
