// The settings that people change most, and the hidden files.
import { cpusField, folderOf, harnessList, memoryField, shareField } from '../box-fields.js';
import { checkbox, confirm, dialog, dialogAfter, field } from '../dialogs.js';
import { h } from '../dom.js';
import { size } from '../format.js';
import { start, submit } from '../jobs.js';
import { ask, state, use, useStatus } from '../store.js';
import { button, card, code, list, row, tag, when } from '../widgets.js';
import { diskUse } from './disk.js';
import { restartNotice } from './overview.js';

/** @typedef {import('../types.js').Config} Config */
/**
 * "typed" is the value as one would type it, and "read" makes what was typed fit for "aibox config set".
 * @typedef {object} Setting
 * @property {keyof Config} key
 * @property {string} name
 * @property {(config: Config) => string} typed
 * @property {(config: Config) => string} [shown]
 * @property {(value: string) => import('../dom.js').Child} [input]
 * @property {(text: string) => string} [read]
 * @property {boolean} [installs]
 */

/** In the largest unit that loses nothing. @param {number} bytes */
function typedSize(bytes) {
  const power = [4, 3, 2, 1].find(each => bytes % 1024 ** each === 0) ?? 0;
  return `${bytes / 1024 ** power}${' KMGT'[power].trim()}`;
}

/** @param {Config} config */
const idleTime = config => config['idle-shutdown'] ?? 'off';

/** @param {string} text */
const asList = text => JSON.stringify(text.split(/[,\s]/).filter(Boolean));

/** @type {Setting[]} */
const SETTINGS = [
  { key: 'memory', name: 'Memory', typed: ({ memory }) => typedSize(memory), shown: ({ memory }) => size(memory), input: value => memoryField('value', value) },
  { key: 'cpus', name: 'CPUs', typed: ({ cpus }) => String(cpus), input: value => cpusField('value', value) },
  {
    key: 'disk', name: 'Disk', typed: ({ disk }) => typedSize(disk), shown: ({ disk }) => size(disk),
    input: value => field('Disk', { name: 'value', value, required: true }, 'Such as 80G. It takes only the space that is used, and cannot shrink.'),
  },
  {
    key: 'idle-shutdown', name: 'Shut down when idle', typed: idleTime, shown: config => (idleTime(config) === 'off' ? 'Never' : `After ${idleTime(config)}`),
    input: value => field('After', { name: 'value', value, required: true }, 'Such as 30m or 2h, or “off”. The next command starts the box again.'),
  },
  {
    key: 'share', name: 'Shared folder', typed: ({ share }) => share, read: folderOf,
    input: value => shareField({ name: 'value', value, required: true }, '“none” shares nothing.'),
  },
  {
    key: 'guest-only', name: 'Folders on the box’s own disk', typed: config => config['guest-only'].join(', '), read: asList,
    input: value => field('Names', { name: 'value', value, placeholder: 'node_modules, .venv' },
      'With commas between. They are quicker there, and the box does not see your folders of those names.'),
  },
  { key: 'harnesses', name: 'Agents and tools', typed: ({ harnesses }) => harnesses.join(', '), read: asList, installs: true },
  {
    key: 'packages', name: 'Debian packages', typed: ({ packages }) => packages.join(', '), read: asList, installs: true,
    input: value => field('Names', { name: 'value', value, placeholder: 'postgresql-client' }, 'With commas between.'),
  },
];

/** @param {Setting} setting @param {Config} config */
function change({ key, name, typed, input, read = text => text.trim(), installs }, config) {
  const { box } = state;
  const title = `Change “${name}” of ${box}`;
  const installsNow = installs && useStatus().data?.state === 'running';
  const note = installs && h('p.muted', null, installsNow ? 'What you add is installed now.' : 'What you add is installed at the next start.');
  /** @param {Record<string, string>} values */
  async function run({ value = '' }) {
    await submit(`config/${key}`, { value: read(value), title });
    if (installsNow) void start('start', { box, title: `Install in ${box}` });
  }
  const choices = [{ label: 'Save', run }];
  if (input) return dialog(title, [input(typed(config)), note], choices);
  return dialogAfter(title, ask('setup/answers'), ({ harnesses }) => [[harnessList(name, 'value', harnesses, config.harnesses), note], choices]);
}

/** @param {Setting} setting @param {Config} config */
function settingRow(setting, config) {
  const text = (setting.shown ?? setting.typed)(config);
  return row(setting.key, setting.name, text === 'none' ? 'None' : text || 'None',
    button('Change', () => change(setting, config), { kind: 'quiet', of: setting.name }));
}

function hideName() {
  dialog('Hide a name', [
    field('Name', { name: 'name', required: true, placeholder: '.env' },
      'A file’s or a folder’s, at any depth. It may be a glob, such as *.p12. With “!” in front it is an exception.'),
    checkbox('From all boxes', 'global'),
  ], [{ label: 'Hide it', run: values => submit('hide/add', { name: values.name.trim(), global: 'global' in values }) }]);
}

/** @param {string} name @param {boolean} global */
function hiddenRow(name, global) {
  const who = global ? 'Every box' : state.box;
  const isException = name.startsWith('!');
  const title = isException ? `Remove the exception ${name}` : undefined;
  const remove = () => confirm(`Remove ${name}?`, isException ? `${who} loses this exception.` : `${who} can then read such files, unless another name hides them.`,
    'Remove', () => start('hide/remove', { name, global, title }));
  return row(name, [code(name), isException && tag('Exception', 'warn'), global && tag('All boxes')], null,
    button('Remove', remove, { kind: 'quiet', of: name }));
}

export function settings() {
  const status = useStatus().data;
  const config = use('config', 15);
  const ofAllBoxes = use('hide/list', 30, { global: true });
  return [
    status && restartNotice(status),
    card({ title: `Settings of ${state.box}` },
      when(config, values => list(SETTINGS.map(setting => settingRow(setting, values)), '')),
      h('p.more.muted', null, 'For all other settings: ', code(`aibox -b ${state.box} config edit`))),
    card({ title: 'Hidden files', hint: 'Names in the shared folders that not even root in the box can read.', tools: button('Hide a name', hideName) },
      when(config, ({ hide }) => when(ofAllBoxes, global =>
        list([...new Set(hide)].map(name => hiddenRow(name, global.includes(name))), 'Nothing is hidden', 'The box can read every file in its folders.')))),
    diskUse(),
  ];
}
