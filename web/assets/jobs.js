// Jobs: starting them, following them, and the panel that shows them.
import { get, post } from './api.js';
import { dialog, showFailure } from './dialogs.js';
import { announce, h } from './dom.js';
import { now, span } from './format.js';
import { invalidate, redraw, state } from './store.js';
import { actions, button, dot, output } from './widgets.js';

/** @typedef {import('./types.js').Job} Job */
/** @typedef {import('./api.js').Fields} Fields */

const SUCCESS_SHOWN_MS = 6000;
const LOOK_PAUSE_MS = 700;
const LOOK_TRIES = 8;
const ASKING_ROUTES = ['shutdown', 'restart', 'tunnel/restart', 'vscode', 'workspace/remove'];
// What aibox prints in place of a question, when it has no terminal. The last one counts, since a guest's text may come before it.
const UNASKED = /^([^]*) No: there is no terminal to ask on/;

// Going ahead also answers the questions that would have followed.
/** @type {Record<string, string>} */
const ALSO_AGREED = {
  vscode: 'Where they are missing, aibox also adds an Include line to ~/.ssh/config, installs the Remote-SSH extension, ' +
    "and lets the box reach VS Code's hosts.",
  'workspace/remove': 'Its agents and shells end too. A list of its work is the guest’s claim, and an agent may have added to it since.',
};

/** @type {Record<string, string>} */
const TITLES = {
  'box/create': 'Make box $name', start: 'Start $box', shutdown: 'Shut down $box', restart: 'Restart $box',
  'tunnel/restart': 'Restart the tunnel', vscode: 'Open VS Code',
  'review/accept': 'Accept a change', 'review/restore': 'Restore a file',
  'service/add': 'Add $name', 'service/edit': 'Change $name', 'service/remove': 'Remove $name', 'service/restart': 'Restart $name',
  'lan/on': 'Put $name on the LAN', 'lan/off': 'Take $name off the LAN',
  'snapshot/create': 'Save snapshot $name', 'snapshot/revert': 'Revert to $name', 'snapshot/delete': 'Delete $name', undo: 'Undo run $run',
  'net/allow': 'Allow $rule', 'net/remove': 'Remove $rule', 'net/mode': 'Set the network to $mode',
  'inbox/approve': 'Approve $id', 'inbox/reject': 'Reject $id',
  'git/approve': 'Approve push $id', 'git/reject': 'Reject push $id',
  'tasks/start': 'Start a task', 'tasks/continue': 'Continue task $id',
  'tasks/fetch': 'Fetch task $id', 'tasks/cancel': 'Stop task $id', 'tasks/discard': 'Discard task $id',
  'workspace/fetch': 'Fetch workspace $id', 'workspace/sync': 'Sync workspace $id', 'workspace/remove': 'Remove workspace $id',
  'update/check': 'Check for updates', update: 'Update $target',
  setup: 'Set up $step', 'key/set': 'Save the $provider key', 'key/remove': 'Remove the $provider key',
};

/** @type {Record<Job['state'], [import('./widgets.js').Tone, string]>} */
const STATES = { running: ['warn', 'Running'], done: ['good', 'Done'], failed: ['bad', 'Failed'], cancelled: ['off', 'Cancelled'] };

/** @type {Map<number, Job>} */
const jobs = new Map();
/** @type {Set<number>} */
const shown = new Set();

/** @param {number} ms */
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

/** @param {Job} job */
export function titleOf(job) {
  const fields = /** @type {Fields} */ ({ step: job.box, ...job.fields, box: job.box });
  return (TITLES[job.route] ?? job.route).replace(/\$(\w+)/g, (_, name) => String(fields[name] ?? '')).trim();
}

/** @param {number} id */
function hide(id) {
  shown.delete(id);
  redraw();
}

/** @param {Job} job */
function questionOf(job) {
  return job.state === 'failed' && ASKING_ROUTES.includes(job.route) && !job.fields.yes ? UNASKED.exec(job.output ?? '')?.[1] : undefined;
}

/** A look may fail while the job goes on, as when an update rebuilds the console. @param {Job} job @returns {Promise<Job>} */
async function lookAgain(job) {
  for (let tries = 1; ; tries++) {
    try {
      return await get('job', { id: String(job.id) });
    } catch (error) {
      if (tries === LOOK_TRIES) return { ...job, state: 'failed', output: /** @type {Error} */ (error).message };
      await sleep(LOOK_PAUSE_MS);
    }
  }
}

/** @param {Job} job */
async function follow(job) {
  shown.add(job.id);
  for (let pause = 100; job.state === 'running'; pause = Math.min(pause * 1.3, LOOK_PAUSE_MS)) {
    jobs.set(job.id, job);
    redraw();
    await sleep(pause);
    const step = job.progress?.step;
    job = await lookAgain(job);
    if (job.progress?.step && job.progress.step !== step) invalidate();
  }
  jobs.set(job.id, job);
  if (questionOf(job)) shown.delete(job.id);
  else announce(`${titleOf(job)}: ${STATES[job.state][1]}. ${job.state === 'failed' ? job.output : ''}`);
  if (job.state !== 'failed') setTimeout(hide, SUCCESS_SHOWN_MS, job.id);
  invalidate();
  return job;
}

/** Takes up the jobs of an earlier page or another tab. */
export async function findJobs() {
  for (const job of /** @type {Job[]} */ (await get('jobs').catch(() => []))) {
    if (jobs.has(job.id)) continue;
    jobs.set(job.id, job);
    if (job.state === 'running') void follow(job);
    else if (job.route === 'update/check') jobs.set(job.id, await get('job', { id: String(job.id) }));
  }
  redraw();
}

/** @param {string} route @param {Fields} fields */
async function launch(route, fields) {
  const started = await post(route, { box: state.box, ...fields });
  announce(`${titleOf(started)}: started.`);
  return follow(started);
}

/** @param {Job} job @param {string} question @returns {Promise<boolean>} */
function agrees(job, question) {
  const also = ALSO_AGREED[job.route];
  return new Promise(resolve => {
    dialog(titleOf(job), [h('p.lines', null, question), also && h('p.muted', null, also)], [{ label: 'Go ahead', danger: true, run: () => resolve(true) }])
      .addEventListener('close', () => resolve(false));
  });
}

/**
 * Runs a job in the panel. If aibox has a question, the user gets it in aibox's words.
 * @param {string} route @param {Fields} [fields] @returns {Promise<Job | undefined>} the job, if it succeeded
 */
export async function start(route, fields = {}) {
  const job = await launch(route, fields).catch(showFailure);
  const question = job && questionOf(job);
  if (job && question && await agrees(job, question)) return start(route, { ...fields, box: job.box, yes: true });
  return job?.state === 'done' ? job : undefined;
}

/** For a form, which shows a failure itself. @param {string} route @param {Fields} fields */
export async function submit(route, fields) {
  const job = await launch(route, fields);
  if (job.state !== 'failed') return job;
  hide(job.id);
  throw new Error(job.output?.trim());
}

/** The chosen box's jobs on these routes, newest first. @param {...string} routes */
export function jobsOf(...routes) {
  return [...jobs.values()].filter(job => job.box === state.box && routes.includes(job.route)).sort((a, b) => b.id - a.id);
}

/** @param {...string} routes */
export const isBusy = (...routes) => jobsOf(...routes).some(job => job.state === 'running');

/** Whether a job, of any box, is at work on that task or workspace. @param {string} id */
export const isBusyWith = id => [...jobs.values()].some(job => job.state === 'running' && job.fields.id === id);

/** The bar fills where the command counts its steps. @param {Job} job @param {string} title */
function progressView({ progress }, title) {
  const { step, steps, activity } = progress ?? {};
  const words = [step && `Step ${step} of ${steps}`, activity].filter(Boolean).join(' · ');
  return [h('progress', { 'aria-label': title, value: step && step - 1, max: steps }), words && h('div.activity', null, words)];
}

/** @param {Job} job */
function jobView(job) {
  const title = titleOf(job);
  const text = job.output?.trimEnd() ?? '';
  const running = job.state === 'running';
  const [tone, word] = STATES[job.state];
  const stop = () => post('job/cancel', { id: String(job.id) }).catch(showFailure);
  const showOutput = () => dialog(title, () => output(`$ aibox ${job.command.join(' ')}\n${jobs.get(job.id)?.output ?? ''}`, 'Output'), [], true);
  return h('li.job', { 'data-key': job.id },
    h('div.title', null, h('strong', null, title), dot(tone, running ? span(now() - job.started) : word)),
    running && progressView(job, title),
    job.state === 'failed' ? output(text || `aibox ended with status ${job.status}.`, `Output of ${title}`)
      : h('p.muted', null, text.split('\n').slice(-2).join('\n')),
    actions(
      job.box !== state.box && h('span.muted', null, `in ${job.box}`),
      button('Output', showOutput, { kind: 'quiet', of: title }),
      running ? button('Cancel', stop, { kind: 'quiet', of: title }) : button('Dismiss', () => hide(job.id), { kind: 'quiet', of: title })));
}

export function jobsPanel() {
  return h('aside.jobs', { 'aria-label': 'Jobs' }, h('ul', null, [...jobs.values()].filter(job => shown.has(job.id)).map(jobView)));
}
