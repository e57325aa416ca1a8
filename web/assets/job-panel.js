// The panel of jobs that run, have just ended, or ended with something to read.
import { post } from './api.js';
import { dialog, showFailure } from './dialogs.js';
import { h } from './dom.js';
import { now, span } from './format.js';
import { dismiss, formOf, latest, outcomeOf, progressView, shownJobs, titleOf } from './jobs.js';
import { logButtons, warningViews } from './messages.js';
import { state } from './store.js';
import { actions, button, dot, output } from './widgets.js';

/** @typedef {import('./types.js').Job} Job */

/** @param {Job} job */
export function showOutput({ id, command }) {
  dialog(titleOf(latest(id)), () => {
    const text = latest(id).output ?? '';
    return [output(`$ aibox ${command.join(' ')}\n${text}`, 'Output'), actions(logButtons(text))];
  }, [], true);
}

/** The last lines that are no part of a warning. @param {Job} job */
const lastWords = job => (job.output ?? '').replace(/^aibox[a-z-]*: warning: .*\n?(?: {2}.*\n?)*/gm, '').trimEnd().split('\n').slice(-2).join('\n');

/** @param {Job} job */
function jobView(job) {
  const title = titleOf(job);
  const text = job.output?.trimEnd() ?? '';
  const [running, failed] = [job.state === 'running', job.state === 'failed'];
  const [tone, word] = outcomeOf(job);
  const quiet = /** @type {const} */ ({ kind: 'quiet', of: title });
  const elsewhere = job.box && job.box !== state.box;
  // A form acts on the chosen box.
  const form = failed && !elsewhere && formOf(job);
  const stop = () => post('job/cancel', { id: String(job.id) }).catch(showFailure);
  return h('li.job', { 'data-key': job.id },
    h('div.title', null, h('strong', null, title), dot(tone, running ? span(now() - job.started) : word)),
    running && progressView(job),
    warningViews(job.warnings.filter(warning => !failed || !text.includes(warning))),
    failed ? output(text || `aibox ended with status ${job.status}.`, `Output of ${title}`) : h('p.muted', null, lastWords(job)),
    actions(
      elsewhere && h('span.muted', null, `in ${job.box}`),
      failed && logButtons(text),
      form && button('Back to the form', form.reopen, quiet),
      button('Output', () => showOutput(job), quiet),
      running ? button('Cancel', stop, quiet) : button('Dismiss', () => dismiss(job.id), quiet)));
}

export function jobsPanel() {
  return h('aside.jobs', { 'aria-label': 'Jobs' }, h('ul', null, shownJobs().map(jobView)));
}
