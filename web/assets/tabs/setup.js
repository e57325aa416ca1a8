import { confirm, dialog, field, radios } from '../dialogs.js';
import { h } from '../dom.js';
import { MODES } from '../format.js';
import { isBusy, start, submit } from '../jobs.js';
import { state, use, useStatus } from '../store.js';
import { button, card, code, dot, list, notice, row, when } from '../widgets.js';

/** @typedef {import('../types.js').SetupStep} SetupStep */

/** @type {Record<string, [import('../widgets.js').Tone, string]>} */
const STATES = {
  done: ['good', 'Done'], todo: ['warn', 'To do'], declined: ['off', 'Left out'],
  key: ['good', 'Saved'], command: ['good', 'From a command'], none: ['off', 'No key'], damaged: ['bad', 'Damaged'],
};

/** @param {SetupStep} step */
const needsSudo = ({ step, state: progress }) => ['packages', 'logout'].includes(step) && progress !== 'done' && !state.root;

const passwordField = () => field('Your password, for sudo', { name: 'password', type: 'password' },
  'It goes to sudo through a pipe, and is kept nowhere. Leave it empty if sudo needs none.');

/** @param {string} ifEmpty */
const shareField = ifEmpty => field('Folder to share', { name: 'share', placeholder: '~/projects/app' },
  `The agent can read and change this folder, and nothing else of yours. Leave it empty ${ifEmpty}.`);

/** @param {SetupStep} step */
function runStep(step) {
  if (!needsSudo(step)) return start('setup', { step: step.step });
  const work = step.step === 'packages' ? 'runs your package manager' : 'changes a setting of systemd';
  return dialog(step.title, [h('p', null, `This step ${work} as root.`), passwordField()],
    [{ label: 'Run', run: ({ password }) => void start('setup', { step: step.step, password }) }]);
}

/** @param {SetupStep[]} steps */
function setUpAll(steps) {
  dialog(`Set up ${state.box}`, [
    shareField('to have a new one made in your home'),
    field('Agents and tools', { name: 'harness', placeholder: 'claude, vscode-server' },
      'Names with commas between, or none. Leave it empty for these two. More can be added later.'),
    radios('Network', 'network', Object.entries(MODES).map(([mode, words]) => [mode, words.join(': ')])),
    steps.some(needsSudo) && passwordField(),
  ], [{
    label: 'Set up',
    run({ share, harness, network, password }) {
      // Setup makes the box early on, which would bring up the overview.
      location.replace(`#/${state.box}/setup`);
      void start('setup', { share: share.trim(), harness: harness.trim(), network, password });
    },
  }]);
}

/** @param {SetupStep[]} steps */
function finishSetup(steps) {
  dialog(`Finish the setup of ${state.box}?`, [h('p', null, 'It runs the steps that are left, and starts the box.'), steps.some(needsSudo) && passwordField()],
    [{ label: 'Finish', run: ({ password }) => void start('setup', { password }) }]);
}

function makeBox() {
  /** @param {string} name @param {string} share */
  const make = async (name, share) => (await start('box/create', { name, share })) && location.assign(`#/${name}/overview`);
  dialog('Make another box', [field('Name', { name: 'name', required: true, placeholder: 'my-project' }), shareField('to share none')],
    [{ label: 'Make the box', run: ({ name, share }) => void make(name.trim(), share.trim()) }]);
}

/** aibox asks the guest about its harnesses. @param {SetupStep} step */
const isUnknown = step => step.step === 'harnesses' && step.state === 'todo' && useStatus().data?.state === 'stopped';

/** @param {SetupStep} step */
function stepRow(step) {
  const done = step.state === 'done';
  return row(step.step, step.title, isUnknown(step) ? dot('off', 'Not known while the box is stopped') : dot(...STATES[step.state]),
    button(done ? 'Run again' : 'Run', () => runStep(step), { kind: done ? 'quiet' : undefined, of: step.title, disabled: isBusy('setup') }));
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
  const busy = isBusy('setup');
  const tools = exists && [
    button('Make another box', makeBox),
    all.some(step => step.state === 'todo' && !isUnknown(step)) && button('Finish setup', () => finishSetup(all), { kind: 'primary', disabled: busy }),
  ];
  return [
    !exists && notice('warn', ['There is no box ', code(state.box), ' yet. Setting it up takes a few minutes.'],
      button('Set it up', () => setUpAll(all), { kind: 'primary', disabled: busy || !steps.data })),
    card({ title: 'Steps', hint: 'Each can be run again at any time.', tools }, when(steps, () => list(all.map(stepRow), 'No steps'))),
    exists && card({ title: 'API keys', hint: 'All boxes can use them, and none can read them.' },
      when(use('key/list', 30), ({ providers }) => list(providers.map(keyRow), 'No providers'))),
  ];
}
