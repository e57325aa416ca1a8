import { confirm } from '../dialogs.js';
import { ago, capital } from '../format.js';
import { TARGET_NAMES } from '../job-titles.js';
import { isBusy, jobsOf, start } from '../jobs.js';
import { state } from '../store.js';
import { button, card, dot, list, loading, row } from '../widgets.js';

/** @typedef {import('../types.js').Update} Update */

/** @type {Record<string, string>} */
const EFFECTS = {
  all: 'That is aibox, the system, the kernel and each harness. A snapshot is taken before the system is updated.',
  scripts: 'Start the console again afterwards. A running box takes up the new version at its next start.',
  os: 'A snapshot is taken first.',
  kernel: 'The box uses the new one from its next start.',
};

/** @type {Record<string, [import('../widgets.js').Tone, string]>} */
const STATES = {
  current: ['good', 'Up to date'], outdated: ['warn', 'Update available'], pending: ['warn', 'Waits for a restart'], missing: ['bad', 'Not installed'],
};

const check = () => start('update/check');

/** @param {string} route @param {import('../api.js').Fields} fields */
async function changeAndCheck(route, fields) {
  const box = state.box;
  await start(route, fields);
  await start('update/check', { box });
}

/** @param {string} target */
function update(target) {
  const name = TARGET_NAMES[target] ?? target;
  const effect = EFFECTS[target] ?? 'If it serves a web page, that restarts, and so do the agents inside it.';
  confirm(target === 'scripts' ? 'Update aibox?' : `Update ${name} in ${state.box}?`, effect, 'Update', () => changeAndCheck('update', { target }));
}

/** @param {Update} entry */
function targetRow({ target, installed, available, state: condition, detail }) {
  const name = TARGET_NAMES[target] ?? target;
  const versions = [installed, condition !== 'current' && available].filter(Boolean).join(' → ');
  const options = { of: name, disabled: isBusy('update', 'setup') };
  return row(target, [name, dot(...STATES[condition] ?? ['off', 'Unknown'])], [versions, detail && capital(detail)].filter(Boolean).join(' · '),
    condition === 'missing' && button('Install', () => changeAndCheck('setup', { step: target }), options),
    ['outdated', 'unknown'].includes(condition) && button('Update', () => update(target), options));
}

export function updates() {
  const last = jobsOf('update/check').find(job => job.result);
  const entries = /** @type {Update[]} */ (last?.result ?? []);
  const checking = isBusy('update/check');
  return card({
    title: 'Versions',
    hint: last ? `Checked ${ago(last.started)}.` : 'aibox, and the system, kernel and harnesses of the box.',
    tools: [
      entries.some(entry => entry.state === 'outdated') && button('Update all', () => update('all'), { disabled: isBusy('update') }),
      button('Check for updates', check, { kind: 'primary', disabled: checking }),
    ],
  }, checking && !last ? loading()
    : list(entries.map(targetRow), 'Not checked yet', 'A check installs nothing. It can tell the most while the box is running.'));
}
