import { confirm, dialog, field, openInTab, radios, showFailure } from '../dialogs.js';
import { h } from '../dom.js';
import { countdown } from '../format.js';
import { isBusy, start, submit } from '../jobs.js';
import { showLogs, showServiceLog } from '../messages.js';
import { askSecret, state, useStatus } from '../store.js';
import { button, card, code, dot, facts, list, notice, outLink, row, tag, when } from '../widgets.js';

/** @typedef {import('../types.js').Service} Service */

/** @type {Record<Service['state'], [import('../widgets.js').Tone, string]>} */
const STATES = {
  up: ['good', 'Up'],
  idle: ['off', 'Starts at the first visit'],
  starting: ['warn', 'Starting'],
  down: ['bad', 'Nothing answers'],
  blocked: ['bad', 'The port is taken on this computer'],
  unknown: ['warn', 'The box did not say'],
  off: ['off', 'Off'],
};

/** @type {Record<string, import('../api.js').Fields>} */
const LAN_TIMES = { stop: { 'no-timeout': true }, always: { permanent: true } };

/** @param {string} label @param {string} name @param {number | null | undefined} value @param {string} [hint] given when it may be empty */
const portField = (label, name, value, hint) => field(label, { name, type: 'number', min: 1, max: 65535, value, required: !hint }, hint);

/** @param {Service} [service] */
function portFields(service) {
  if (service?.built_in) return [portField('Port on this computer', 'host', service.host_port)];
  return [portField('Port in the box', 'guest', service?.guest_port),
    portField('Port on this computer', 'host', service?.host_port, 'Leave it empty to use the same number.')];
}

/** @param {Record<string, string>} values */
const ports = ({ host, guest }) => [host, guest].filter(Boolean).join(':');

function add() {
  dialog('Add a service', [field('Name', { name: 'name', required: true, placeholder: 'my-app' }), portFields()],
    [{ label: 'Add', run: values => submit('service/add', { name: values.name.trim(), ports: ports(values) }) }]);
}

/** @param {Service} service */
function edit(service) {
  dialog(`Change ${service.name}`, [portFields(service), service.lan && notice('warn', 'A change takes it off the LAN.')],
    [{ label: 'Save', run: values => submit('service/edit', { name: service.name, ports: ports(values) }) }]);
}

/** @param {Service} service */
function expose({ name, built_in: hasPassword }) {
  dialog(`Put ${name} on the LAN?`, [
    hasPassword ? notice('warn', 'Other devices on your network can log in with its password. The traffic is not encrypted.')
      : notice('bad', 'aibox puts no password in front of it. Everyone on your network can reach it.'),
    radios('For how long', 'time', [['30m', '30 minutes'], ['2h', '2 hours'], ['stop', 'Until the box stops'], ['always', 'At each start']], '2h'),
    field('Address of this computer', { name: 'address' }, 'Leave it empty to use the one on your private network.'),
  ], [{
    label: 'Put on the LAN',
    run: ({ time, address }) => submit('lan/on', { name, address: address.trim(), yes: true, ...LAN_TIMES[time] ?? { timeout: time } }),
  }]);
}

/** @param {string} name */
async function reveal(name) {
  const password = await askSecret('service/password', { name }).catch(showFailure);
  if (!password) return;
  dialog(`Password of ${name}`, facts([['User', code(name)], ['Password', code(password)]]),
    [{ label: 'Copy the password', run: () => navigator.clipboard.writeText(password) }]);
}

/** @param {NonNullable<Service['lan']>} lan */
function lanLine({ url, expires, permanent }) {
  const until = permanent ? 'at each start' : 'until the box stops';
  return h('div', null, tag('LAN', 'warn'), ' ', url && [outLink(url), ' · '], expires ? h('span.time', null, `${countdown(expires)} left`) : until);
}

/** @param {Service} service */
function serviceRow(service) {
  const { name, url, lan } = service;
  const quiet = /** @type {const} */ ({ kind: 'quiet', of: name });
  const whileUp = { ...quiet, disabled: service.state === 'off' };
  const restart = () => confirm(`Restart ${name}?`, 'Terminals and agents that run inside it end.', 'Restart', () => start('service/restart', { name }));
  const remove = () => confirm(`Remove ${name}?`, `Port ${service.host_port} will no longer lead to ${state.box}. The server in the box keeps running.`,
    'Remove', () => start('service/remove', { name }));
  return row(name, [name, dot(...STATES[service.state])],
    [service.host_port ? `127.0.0.1:${service.host_port}` : 'Gets a port at the first start',
      service.built_in ? ' · built in' : ` → port ${service.guest_port} in the box`, lan && lanLine(lan)],
    service.built_in && [button('Password', () => reveal(name), quiet), button('Log', () => showServiceLog(state.box, name), whileUp), button('Restart', restart, whileUp)],
    lan ? button('End LAN', () => start('lan/off', { name }), quiet) : button('LAN', () => expose(service), whileUp),
    button('Edit', () => edit(service), quiet),
    !service.built_in && button('Remove', remove, quiet),
    button('Open', () => openInTab('service/open', { name }), { of: name, disabled: !url }));
}

/** @param {import('../types.js').Status} status */
function otherPorts({ listening, forwards }) {
  const rows = [
    ...(listening ?? []).map(port => row(`listening-${port}`, `Port ${port}`, 'A program in the box listens here.',
      button('Forward', () => start('service/add', { name: `port-${port}`, ports: String(port) }), { of: `port ${port}` }))),
    ...forwards.map(({ host_port: host, guest_port: guest }) =>
      row(`forward-${host}`, outLink(`http://127.0.0.1:${host}`), `Leads to port ${guest} in the box, until its session ends.`)),
  ];
  return rows.length > 0 && card({ title: 'Other ports' }, list(rows, ''));
}

/** Why no service answers, if the box is the cause. @param {import('../types.js').Status} status */
function whyAllIsOff({ state: condition, tunnel }) {
  const options = { disabled: isBusy('start', 'restart', 'shutdown', 'tunnel/restart') };
  if (condition === 'stopped') return notice('warn', 'The box is stopped, so nothing answers.', button('Start', () => start('start'), options));
  if (condition !== 'running') {
    return notice('warn', `The box is ${condition}, so nothing answers.`, h('a', { href: `#/${state.box}/overview` }, 'Open the overview'));
  }
  const log = button('Tunnel log', () => showLogs(state.box, 'tunnel'), { kind: 'quiet' });
  if (tunnel.state === 'connecting') return notice('warn', 'The tunnel, which carries every port, is still connecting, so nothing answers yet.', log);
  return tunnel.state !== 'up' && notice('warn', 'The tunnel, which carries every port, is down, so nothing answers. The servers in the box keep running.',
    log, button('Start the tunnel', () => start('tunnel/restart'), options));
}

export function services() {
  const known = useStatus().data;
  return [known && whyAllIsOff(known), card({
    title: 'Forwarded ports',
    hint: 'Servers in the box, as this computer reaches them.',
    tools: button('Add a service', add, { kind: 'primary' }),
  }, when(useStatus(), status =>
    list(status.services.map(serviceRow), 'No services yet', 'Add the port of a dev server in the box, to open it in your browser.'))), known && otherPorts(known)];
}
