import { confirm, dialog, field, radios } from '../dialogs.js';
import { h } from '../dom.js';
import { cpusField, folderOf, harnessList, memoryField, shareField } from '../box-fields.js';
import { MODES } from '../format.js';
import { isBusy, jobsOf, start, submit } from '../jobs.js';
import { state, use, useStatus } from '../store.js';
import { button, card, code, dot, failure, list, notice, row, when } from '../widgets.js';

/** @typedef {import('../types.js').SetupStep} SetupStep */

/** @type {Record<string, [import('../widgets.js').Tone, string]>} */
const STATES = {
  done: ['good', 'Done'], todo: ['warn', 'To do'], declined: ['off', 'Left out'],
  key: ['good', 'Saved'], command: ['good', 'From a command'], none: ['off', 'No key'], damaged: ['bad', 'Damaged'],
};

const STEPS_WITHOUT_BOX = ['packages', 'helpers', 'logout', 'path', 'image'];

/** @param {SetupStep} step */
const needsSudo = ({ step, state: progress }) => ['packages', 'logout'].includes(step) && progress !== 'done' && !state.root;

const passwordField = () => field('Your password, for sudo', { name: 'password', type: 'password' },
  'It goes to sudo through a pipe, and is kept nowhere. Leave it empty if sudo needs none.');

/** @param {SetupStep} step */
function runStep(step) {
  if (!needsSudo(step)) return start('setup', { step: step.step });
  const work = step.step === 'packages' ? 'runs your package manager' : 'changes a setting of systemd';
  return dialog(step.title, [h('p', null, `This step ${work} as root.`), passwordField()],
    [{ label: 'Run', run: ({ password }) => submit('setup', { step: step.step, password }) }]);
}

/** @param {SetupStep[]} steps @param {import('../types.js').SetupAnswers} offered */
function setUpAll(steps, { answers, harnesses }) {
  // Setup makes the box early on, which would bring up the overview. A change of address by "location" would close the form.
  history.replaceState(null, '', `#/${state.box}/setup`);
  dispatchEvent(new HashChangeEvent('hashchange'));
  // aibox saves no answer unless all pass, so after a reload the failed job alone knows them.
  const [last] = jobsOf('setup').filter(job => job.fields.network);
  const given = /** @type {Record<string, string>} */ ({ ...answers, harness: answers.harnesses, ...last?.state !== 'done' && last?.fields });
  dialog(`Set up ${state.box}`, [
    shareField({ name: 'share', value: given.share, required: true }, 'A missing one is made. “none” shares nothing.'),
    harnessList('Agents and tools', 'harness', harnesses, given.harness.split(',')),
    h('div.columns', null, memoryField('memory', given.memory), cpusField('cpus', given.cpus)),
    radios('Network', 'network', Object.entries(MODES).map(([mode, words]) => [mode, words.join(': ')]), given.network),
    steps.some(needsSudo) && passwordField(),
  ], [{
    label: 'Set up',
    run: ({ share, harness = 'none', memory, ...rest }) => submit('setup', { ...rest, share: folderOf(share), harness, memory: memory.trim() }),
  }], true);
}

/** @param {SetupStep[]} steps */
function finishSetup(steps) {
  dialog(`Finish the setup of ${state.box}?`, [h('p', null, 'It runs the steps that are left, and starts the box.'), steps.some(needsSudo) && passwordField()],
    [{ label: 'Finish', run: ({ password }) => submit('setup', { password }) }]);
}

function makeBox() {
  /** @param {string} name @param {string} share */
  async function make(name, share) {
    await submit('box/create', { name, share });
    if (form.open) location.assign(`#/${name}/overview`);
  }
  const form = dialog('Make another box', [
    field('Name', { name: 'name', required: true, placeholder: 'my-project' }),
    shareField({ name: 'share' }, 'Leave it empty to share none.'),
  ], [{ label: 'Make the box', run: ({ name, share }) => make(name.trim(), folderOf(share)) }]);
}

/** aibox asks the guest about its harnesses. @param {SetupStep} step */
const isUnknown = step => step.step === 'harnesses' && step.state === 'todo' && useStatus().data?.state === 'stopped';

/** With no box, a step that needs one would make it with answers that nobody gave. @param {SetupStep} step @param {boolean} exists */
function stepRow(step, exists) {
  const done = step.state === 'done';
  const disabled = isBusy('setup') || !(exists || STEPS_WITHOUT_BOX.includes(step.step));
  return row(step.step, step.title, isUnknown(step) ? dot('off', 'Not known while the box is stopped') : dot(...STATES[step.state]),
    button(done ? 'Run again' : 'Run', () => runStep(step), { kind: done ? 'quiet' : undefined, of: step.title, disabled }));
}

/** @param {import('../types.js').Key} key */
function keyRow({ name: provider, source }) {
  const set = () => dialog(`API key for ${provider}`,
    field('Key', { name: 'key', type: 'password', required: true }, 'It stays on this computer. No box can read it.'),
    [{ label: 'Save', run: ({ key }) => submit('key/set', { provider, key }) }]);
  const remove = () => confirm(`Remove the ${provider} key?`, 'Every box stops using it, and aibox keeps no copy.', 'Remove',
    () => start('key/remove', { provider }));
  return row(provider, [provider, dot(...STATES[source])], null,
    source !== 'none' && button('Remove', remove, { kind: 'quiet', of: `${provider} key` }),
    button(source === 'none' ? 'Add a key' : 'Replace', set, { of: provider }));
}

export function setup(exists = true) {
  const steps = use('setup/status', 30);
  const all = steps.data ?? [];
  // Until the box has its disks, every answer can still be changed.
  const offered = all.some(step => step.step === 'box' && step.state === 'todo') ? use('setup/answers', 30) : undefined;
  const go = () => (offered?.data ? setUpAll(all, offered.data) : finishSetup(all));
  const options = /** @type {const} */ ({ kind: 'primary', disabled: isBusy('setup') || !steps.data || (offered && !offered.data) });
  const tools = exists && [
    button('Make another box', makeBox),
    all.some(step => step.state === 'todo' && !isUnknown(step)) && button('Finish setup', go, options),
  ];
  return [
    !exists && notice('warn', ['There is no box ', code(state.box), ' yet. Setting it up takes a few minutes.'], button('Set it up', go, options)),
    offered?.error && failure(offered.error),
    card({ title: 'Steps', hint: 'Each can be run again at any time.', tools }, when(steps, () => list(all.map(step => stepRow(step, exists)), 'No steps'))),
    exists && card({ title: 'API keys', hint: 'All boxes can use them, and none can read them.' },
      when(use('key/list', 30), ({ providers }) => list(providers.map(keyRow), 'No providers'))),
  ];
}
