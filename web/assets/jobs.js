// Jobs: starting them, following them, and keeping those that the user has yet to read.
import { get, post } from './api.js';
import { dialog, JobFailure, showFailure, submittingForm } from './dialogs.js';
import { announce, h, ignoreSecondClick } from './dom.js';
import { count } from './format.js';
import { titleFor, titleOf } from './job-titles.js';
import { invalidate, redraw, state } from './store.js';

export { titleOf };

/** @typedef {import('./types.js').Job} Job */
/** @typedef {import('./api.js').Fields} Fields */
/** @typedef {import('./dialogs.js').Form} Form */

const SUCCESS_SHOWN_MS = 6000;
const LOOK_PAUSE_MS = 700;
const LOOK_TRIES = 8;
const ASKING_ROUTES = ['shutdown', 'restart', 'tunnel/restart', 'vscode', 'workspace/remove', 'disk/prune'];
// What aibox prints in place of a question, when it has no terminal. The last one counts, since a guest's text may come before it.
const UNASKED = /^([^]*) No: there is no terminal to ask on/;

// Going ahead also answers the questions that would have followed.
/** @type {Record<string, string>} */
const ALSO_AGREED = {
  vscode: 'Where they are missing, aibox also adds an Include line to ~/.ssh/config, installs the Remote-SSH extension, ' +
    "and lets the box reach VS Code's hosts.",
  'workspace/remove': 'Its agents and shells end too. A list of its work is the guest’s claim, and an agent may have added to it since.',
};

/** @type {Record<Job['state'], [import('./widgets.js').Tone, string]>} */
const STATES = { running: ['busy', 'Running'], done: ['good', 'Done'], failed: ['bad', 'Failed'], cancelled: ['off', 'Cancelled'] };

/** @type {Map<number, Job>} */
const jobs = new Map();
/** @type {Set<number>} */
const shown = new Set();
/** The form that started a job, until the job is dismissed. @type {Map<number, Form>} */
const forms = new Map();
/** By route and fields, from the click to the job's end. @type {Map<string, Promise<Job>>} */
const underWay = new Map();

/** @param {number} ms */
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

/** @param {Job} job */
const needsReading = job => !job.dismissed && (job.state === 'failed' || job.warnings.length > 0);

/** @param {Job} job */
function questionOf(job) {
  return job.state === 'failed' && ASKING_ROUTES.includes(job.route) && !job.fields.yes ? UNASKED.exec(job.output ?? '')?.[1] : undefined;
}

/** @param {Job} job @returns {[import('./widgets.js').Tone, string]} */
export function outcomeOf(job) {
  if (questionOf(job)) return ['off', 'Asked first'];
  return job.state === 'done' && job.warnings.length ? ['warn', `Done, with ${count(job.warnings.length, 'warning')}`] : STATES[job.state];
}

/** @param {number} id */
function hide(id) {
  shown.delete(id);
  forms.delete(id);
  redraw();
}

/** The server remembers it, for a reload or another tab. If it is not told, the job only shows once more. @param {number} id */
export function dismiss(id) {
  hide(id);
  post('job/dismiss', { id: String(id) }).catch(() => {});
}

/** A look may fail while the job goes on, as when an update rebuilds the console. @param {Job} job @returns {Promise<Job>} */
async function lookAgain(job) {
  for (let tries = 1; ; tries++) {
    try {
      return (await get('job', { id: String(job.id) })).answer;
    } catch (error) {
      if (tries === LOOK_TRIES) return { ...job, state: job.state === 'running' ? 'failed' : job.state, output: /** @type {Error} */ (error).message };
      await sleep(LOOK_PAUSE_MS);
    }
  }
}

/** The list of jobs comes without their output. @param {Job} job */
export async function loadOutput(job) {
  if (job.output === undefined && job.state !== 'running') jobs.set(job.id, await lookAgain(job));
  return latest(job.id);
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
  if (!questionOf(job)) announce(`${titleOf(job)}: ${outcomeOf(job)[1]}. ${job.state === 'failed' ? job.output : job.warnings.join(' ')}`);
  if (!needsReading(job)) setTimeout(hide, SUCCESS_SHOWN_MS, job.id);
  invalidate();
  return job;
}

/** @param {Job} job */
async function takeUp(job) {
  jobs.set(job.id, job);
  if (job.state === 'running') return void follow(job);
  if (needsReading(job) || job.route === 'update/check' || (job.state === 'failed' && ASKING_ROUTES.includes(job.route))) await loadOutput(job);
  if (needsReading(job)) shown.add(job.id);
}

/** Takes up the jobs of an earlier page or another tab. */
export async function findJobs() {
  for (const job of /** @type {Job[]} */ (await get('jobs').then(reply => reply.answer, () => []))) {
    if (!jobs.has(job.id)) await takeUp(job);
    else if (job.dismissed) hide(job.id);
  }
  redraw();
}

/** @param {Job} job @param {string} question @returns {Promise<boolean>} */
function agrees(job, question) {
  const also = ALSO_AGREED[job.route];
  return new Promise(resolve => {
    dialog(titleOf(job), [h('p.lines', null, question), also && h('p.muted', null, also)], [{ label: 'Go ahead', danger: true, run: () => resolve(true) }])
      .addEventListener('close', () => resolve(false));
  });
}

/** A form shows its job's progress and failure. The user has read that failure by closing the form or trying again. @param {Job} job @param {Form} form */
function tie({ id }, form) {
  for (const [earlier, its] of forms) if (its === form) dismiss(earlier);
  forms.set(id, form);
  form.progress = () => latest(id).state === 'running' && progressView(latest(id));
  form.element.addEventListener('close', () => forms.has(id) && latest(id).state === 'failed' && dismiss(id));
}

/** If aibox has a question, the user gets it in aibox's words. @param {string} route @param {Fields} fields @param {Form} [form] @returns {Promise<Job>} */
async function runToEnd(route, fields, form) {
  const { answer: started } = await post(route, { ...fields, title: titleFor(route, fields) });
  announce(`${titleOf(started)}: started.`);
  if (form) tie(started, form);
  const job = await follow(started);
  const question = questionOf(job);
  if (!question) return job;
  dismiss(job.id);
  return await agrees(job, question) ? runToEnd(route, { ...fields, yes: true }, form) : { ...job, state: 'cancelled' };
}

/** Asked for again while it is under way, it is still one job. @param {string} route @param {Fields} given */
function launch(route, given) {
  const fields = { box: state.box, ...given };
  const key = JSON.stringify([route, fields]);
  const ending = underWay.get(key) ?? runToEnd(route, fields, submittingForm()).finally(() => underWay.delete(key));
  underWay.set(key, ending);
  ignoreSecondClick();
  return ending;
}

/** Runs a job, and throws unless it succeeds. @param {string} route @param {Fields} fields */
export function submit(route, fields) {
  const success = launch(route, fields).then(job => {
    if (job.state === 'done') return job;
    throw new JobFailure(job.state === 'cancelled' ? 'The job was cancelled.' : job.output?.trim() || `aibox ended with status ${job.status}.`);
  });
  submittingForm()?.jobs.push(success);
  return success;
}

/**
 * Runs a job, whose failure is shown by the form that started it, or else by the panel.
 * @param {string} route @param {Fields} [fields] @returns {Promise<Job | undefined>} the job, if it succeeded
 */
export function start(route, fields = {}) {
  const inForm = submittingForm();
  return submit(route, fields).catch(error => void (inForm || error instanceof JobFailure || showFailure(error)));
}

/** @param {number} id */
export const latest = id => /** @type {Job} */ (jobs.get(id));

/** @param {Job} job */
export const formOf = job => forms.get(job.id);

export const allJobs = () => [...jobs.values()].sort((a, b) => b.id - a.id);

export const shownJobs = () => allJobs().reverse().filter(job => shown.has(job.id) && !(job.state === 'failed' && formOf(job)?.element.open));

/** The chosen box's jobs on these routes, newest first. @param {...string} routes */
export const jobsOf = (...routes) => allJobs().filter(job => (job.box ?? state.box) === state.box && routes.includes(job.route));

/** @param {...string} routes */
export const isBusy = (...routes) => jobsOf(...routes).some(job => job.state === 'running');

/** Whether a job, of any box, is at work on that task or workspace. @param {string} id */
export const isBusyWith = id => [...jobs.values()].some(job => job.state === 'running' && job.fields.id === id);

/** The bar fills where the command counts its steps. @param {Job} job */
export function progressView(job) {
  const { step, steps, activity } = job.progress ?? {};
  const words = [step && `Step ${step} of ${steps}`, activity].filter(Boolean).join(' · ');
  return [h('progress', { 'aria-label': titleOf(job), value: step && step - 1, max: steps }), words && h('div.activity', null, words)];
}
