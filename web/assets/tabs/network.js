import { checkbox, confirm, dialog, field, radios } from '../dialogs.js';
import { h } from '../dom.js';
import { capital, clock, countdown, MODES, size } from '../format.js';
import { start, submit } from '../jobs.js';
import { state, use } from '../store.js';
import { button, card, code, dot, empty, list, row, tag, when } from '../widgets.js';

/** @typedef {import('../types.js').Policy} Policy */
/** @typedef {import('../types.js').Rule} Rule */

/** @type {Record<string, string>} */
export const REASONS = {
  'not-listed': 'Not on the allow list',
  private: 'On a private network',
  loopback: 'A port of this computer',
  special: 'A link-local or multicast address',
  brokered: 'Reached only through the key broker',
  'network-none': 'The network is set to none',
  'server-name': 'Its TLS handshake named another host',
  'no-policy': 'The proxy cannot read its rules',
};

/** @param {Policy} policy */
function modes({ network: chosen }) {
  return h('div.modes', null, Object.entries(MODES).map(([mode, [name, meaning]]) => h('button.mode', {
    type: 'button',
    'aria-pressed': String(mode === chosen),
    onclick: () => mode === chosen ||
      confirm(`Set the network of ${state.box} to “${name}”?`, `${meaning} It takes effect at once.`, 'Change', () => start('net/mode', { mode })),
  }, h('strong', null, name), h('span.muted', null, meaning))));
}

/** @param {string[]} presets */
function addRule(presets) {
  dialog('Allow a host', [
    field('Rule', { name: 'rule', required: true, placeholder: 'example.org', list: 'presets' },
      'A host, host:port, *.domain, a URL or a preset.'),
    h('datalist', { id: 'presets' }, presets.map(preset => h('option', { value: `preset:${preset}` }))),
    radios('For how long', 'time', [['', 'Until I remove it'], ['1h', 'An hour'], ['24h', 'A day']]),
    h('div', null, checkbox('It may lead to a private network', 'private'), checkbox('For all boxes', 'global')),
  ], [{
    label: 'Allow',
    run: values => submit('net/allow', { rule: values.rule.trim(), for: values.time, private: 'private' in values, global: 'global' in values }),
  }]);
}

/** @param {Rule} entry @param {number} _ @param {Rule[]} all */
function ruleRow({ rule, private: isPrivate, source, expires, hosts, warning, brokered }, _, all) {
  const global = source === 'global';
  const hasOthers = all.filter(other => other.rule === rule).length > 1;
  // A wildcard or a preset may cover other hosts too.
  const isVoid = brokered.length > 0 && !rule.startsWith('*') && hosts.length <= brokered.length;
  const outcome = hasOthers ? `. Its other rule for ${rule} stays.` : ', and the connections that it allowed end.';
  const remove = () => confirm(`Remove ${rule}?`, `${global ? 'Every box' : state.box} loses this rule${outcome}`, 'Remove',
    () => start('net/remove', { rule, global, [expires === null ? 'lasting' : 'timed']: true, [isPrivate ? 'private' : 'public']: true }));
  return row(`${rule} ${source} ${isPrivate} ${expires}`,
    [code(rule), isVoid && tag('No effect', 'bad'), isPrivate && tag('Private', 'warn'), warning !== null && tag('Way out', 'warn'),
      global && tag('All boxes'), expires !== null && tag(`${countdown(expires)} left`, 'warn')],
    [hosts.filter(host => !brokered.includes(host)).join(', '),
      brokered.length > 0 && h('p', null, `${brokered.join(', ')} stays blocked while this computer holds its key. Agents reach it through the key broker.`)],
    source === 'harness' ? h('span.muted', null, 'Comes with its harness') : button('Remove', remove, { kind: 'quiet', of: rule }));
}

/** @param {import('../types.js').Answers['net/suggest'][0]} suggestion */
function suggestionRow({ rule, file, warning }) {
  const allow = () => start('net/allow', { rule });
  return row(`suggested ${rule}`, [code(rule), warning ? tag('Way out', 'warn') : tag('Suggested', 'good')],
    `Not allowed yet. The project has ${file}.`,
    button('Allow', warning ? () => confirm(`Allow ${rule}?`, `${capital(warning)}.`, 'Allow', allow) : allow, { of: rule }));
}

/** @param {import('../types.js').Connection} connection */
function logRow({ time, host, port, verdict, open, rule, reason, sent, received }) {
  const tone = verdict === 'allowed' ? 'good' : verdict === 'blocked' ? 'bad' : 'warn';
  return h('tr', null,
    h('td.muted.time', null, clock(time)),
    h('td.host', null, code(`${host}:${port}`)),
    h('td', null, dot(tone, open ? 'Active' : capital(verdict))),
    h('td.muted.roomy', null, rule ?? REASONS[reason ?? ''] ?? reason),
    h('td.muted.roomy.time', null, rule && !open && `${size(sent)} / ${size(received)}`));
}

/** @param {import('../types.js').Connection[]} connections */
function logView(connections) {
  if (!connections.length) return empty('No connections yet', 'Each one that the box makes, or tries to make, appears here.');
  const head = h('tr', null, ['Time', 'Host', 'Result'].map(name => h('th', null, name)),
    ['Rule or reason', 'Sent / received'].map(name => h('th.roomy', null, name)));
  return h('table', null, h('thead', null, head), h('tbody', null, connections.map(logRow).reverse()));
}

export function network() {
  const policy = use('net/list', 15);
  const log = use('net/log', 2);
  const suggestions = use('net/suggest', 120).data ?? [];
  return [
    card({ title: 'Mode' }, when(policy, modes)),
    card({
      title: 'Rules',
      hint: policy.data?.network === 'none' ? 'The mode is None, so no rule has any effect.' : 'A change takes effect at once.',
      tools: button('Allow a host', () => addRule(policy.data?.presets ?? []), { kind: 'primary' }),
    }, when(policy, ({ rules }) => list([...rules.map(ruleRow), ...suggestions.map(suggestionRow)], 'No rules', 'Allow a host, or a preset such as preset:pypi.'))),
    card({ title: 'Live log', hint: 'The latest 50 connections, newest first.' }, when(log, ({ connections }) => logView(connections))),
  ];
}
