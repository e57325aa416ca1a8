// The card of what "aibox disk" shows.
import { h } from '../dom.js';
import { count, size } from '../format.js';
import { isBusy, start } from '../jobs.js';
import { use } from '../store.js';
import { button, card, code, facts, list, notice, row, when } from '../widgets.js';

/** @typedef {import('../types.js').Space} Space */

const PARTS = /** @type {const} */ ([
  ['disk', 'disk'], ['snapshots', 'snapshots'], ['runs', 'undo history'], ['logins', 'logins'], ['git', 'git mirrors'], ['other', 'other'],
]);

/** @param {string} name @param {string | null} detail @param {number} bytes */
const sizeRow = (name, detail, bytes) => row(name, name, detail, h('span.time', null, size(bytes)));

/** @param {Space['boxes'][0]} box */
const boxRow = box =>
  sizeRow(`Box ${box.name}`, PARTS.filter(([part]) => box[part]).map(([part, words]) => `${words} ${size(box[part])}`).join(' · '), box.bytes);

/** @param {Space} space */
function spaceView({ folder, bytes, free, boxes, images, tasks, other, damaged }) {
  return [
    facts([['Used by aibox', size(bytes)], ['Free', size(free)], ['Folder', code(folder)]]),
    damaged.length > 0 && h('div.more', null, notice('warn', [`Damaged or missing, so what they stood for is kept: ${damaged.join(', ')}. To give that up: `,
      code('aibox disk prune --damaged')])),
    list([
      ...[...boxes].sort((a, b) => b.bytes - a.bytes).map(boxRow),
      ...images.map(image => sizeRow(`Image ${image.id}`, null, image.bytes)),
      ...tasks.length ? [sizeRow(count(tasks.length, 'task'), null, tasks.reduce((sum, task) => sum + task.bytes, 0))] : [],
      sizeRow('Other', null, other),
    ], ''),
  ];
}

export function diskUse() {
  return card({
    title: 'Disk use',
    hint: 'What all boxes take on this computer. Freeing space shows what would go, and asks.',
    tools: button('Free space', () => start('disk/prune', { box: undefined }), { disabled: isBusy('disk/prune') }),
  }, when(use('disk', 120, { box: undefined }), spaceView));
}
