// The inputs that setup, the settings and a task's form have in common.
import { field } from './dialogs.js';
import { h } from './dom.js';

/** @param {import('./dom.js').Props} props @param {string} hint */
export const shareField = (props, hint) => field('Folder to share', { placeholder: '~/projects/app', ...props },
  `The agent can change this folder, and nothing else of yours. A path with no “/” in front is taken from your home. ${hint}`);

/** The page has no current folder, so a relative one is in the home. It may be written as for a shell. @param {string} typed */
export function folderOf(typed) {
  const folder = typed.trim().replace(/^(['"])(.*)\1$/, '$2').replace(/^\$HOME\//, '~/');
  return /^([/~]|none$|$)/.test(folder) ? folder : `~/${folder}`;
}

/** @param {string} name @param {string} value */
export const memoryField = (name, value) => field('Memory', { name, value, required: true }, 'Such as 8G. The box takes it only as it uses it.');

/** @param {string} name @param {string} value */
export const cpusField = (name, value) => field('CPUs', { name, value, type: 'number', min: 1, required: true }, 'At most those of this computer.');

/**
 * The chosen ones come first and in their order, since a box's first agent is its default.
 * @param {string} label @param {string} name @param {import('./types.js').SetupAnswers['harnesses']} harnesses
 * @param {string[]} chosen @param {string} [hint]
 */
export function harnessList(label, name, harnesses, chosen, hint) {
  /** @param {typeof harnesses[0]} harness */
  const place = harness => (chosen.includes(harness.name) ? chosen.indexOf(harness.name) : chosen.length + Number(!harness.agent));
  return h('fieldset', null, h('legend', null, label),
    h('div.picks', null, [...harnesses].sort((a, b) => place(a) - place(b)).map(({ name: value, agent }) =>
      h('label.check', null, h('input', { type: 'checkbox', name, value, checked: chosen.includes(value) }), value, !agent && h('span.muted', null, 'tool')))),
    hint && h('p.muted', null, hint));
}
