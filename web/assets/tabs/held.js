// The inbox's card of what waits for the user's answer, in all boxes: hosts, API calls, tool calls and pushes.
import { dialog, dialogAfter } from '../dialogs.js';
import { h } from '../dom.js';
import { countdown } from '../format.js';
import { start } from '../jobs.js';
import { ask, state } from '../store.js';
import { useItems } from '../waiting.js';
import { button, card, code, list, notice, row, tag, when } from '../widgets.js';
import { pushRow } from './pushes.js';

/** @typedef {import('../types.js').Item} Item */

const KINDS = { host: 'Connection', api: 'API call', tool: 'Tool call', push: 'Push' };

/** The ID names fixed content, so what is approved is what was shown. @param {Item} item */
function examine({ id, box, kind, title }) {
  const reject = { label: 'Reject', danger: true, run: () => void start('inbox/reject', { id, box }) };
  const approve = { label: 'Approve and send', run: () => void start('inbox/approve', { id, box }) };
  return dialogAfter(`${KINDS[kind]}: ${title}`, ask('inbox/show', { id, box }), ({ detail, detail_truncated: isCut }) => [[
    isCut && notice('warn', ['It is too long to be shown whole, so it can be approved only in a terminal: ', code(`aibox inbox approve ${id}`)]),
    h('pre.diff', null, h('span', null, detail)),
  ], isCut ? [reject] : [reject, approve]]);
}

/** In a dialog, since a guest can move the rows under the pointer by giving up a connection. @param {Item} item */
function decideHost({ id, box, place, title }) {
  /** @param {string} label @param {import('../api.js').Fields} [fields] */
  const approve = (label, fields) => ({ label, run: () => void start('inbox/approve', { id, box, ...fields }) });
  dialog(`Let ${place} reach ${title}?`, h('p', null, 'The box can then send to ', code(title), ' whatever it can read.'), [
    { label: 'No', danger: true, run: () => void start('inbox/reject', { id, box }) },
    approve('This once'), approve('For an hour', { for: '1h' }), approve('Always', { always: true }),
  ]);
}

/** @param {Item} item */
function itemRow(item) {
  const origin = item.box !== state.box && tag(`From ${item.place}`);
  if (item.push) return pushRow(item.push, item.box, origin);
  return row(item.id, [code(item.title), origin], `${KINDS[item.kind]} · ${countdown(item.expires ?? 0)} left, then it is refused`,
    button('Review', () => (item.kind === 'host' ? decideHost : examine)(item), { of: item.title }));
}

export function heldItems() {
  return card({ title: 'Waiting for your answer', hint: 'Nothing here leaves this computer until you approve it.' },
    when(useItems(), items => list(items.map(itemRow), 'Nothing waits', 'Pushes, calls and hosts that need your approval appear here.')));
}
