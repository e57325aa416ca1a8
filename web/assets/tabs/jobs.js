// The history: each job of this console, and each warning that the page was given.
import { h } from '../dom.js';
import { ago } from '../format.js';
import { showOutput } from '../job-panel.js';
import { allJobs, loadOutput, outcomeOf, titleOf } from '../jobs.js';
import { logButtons } from '../messages.js';
import { state } from '../store.js';
import { warningsOf } from '../warnings.js';
import { button, card, dot, list, row } from '../widgets.js';

/** @param {import('../types.js').Job} job */
function jobRow(job) {
  const title = titleOf(job);
  return row(String(job.id), [title, dot(...outcomeOf(job))],
    [`${job.box ?? 'All boxes'} · ${ago(job.started)}`, job.warnings.map(warning => h('p.lines', null, `Warning: ${warning}`))],
    button('Output', () => loadOutput(job).then(showOutput), { kind: 'quiet', of: title }));
}

export function jobs() {
  const warnings = warningsOf(state.box).reverse();
  return [
    card({ title: 'History', hint: 'What was done in this console, in all boxes, newest first.' },
      list(allJobs().map(jobRow), 'No jobs yet', 'Each action appears here, with what aibox said.')),
    warnings.length > 0 && card({ title: 'Other warnings', hint: 'What aibox said while this tab looked at the box.' },
      list(warnings.map(({ text, time }) => row(text, null, [h('p.lines', null, text), `Last given ${ago(time)}`], logButtons(text))), '')),
  ];
}
