import { confirm, dialog, openInTab } from '../dialogs.js';
import { h } from '../dom.js';
import { capital, count, grouped, MODES, size } from '../format.js';
import { isBusy, start } from '../jobs.js';
import { logButtons, showLogs } from '../messages.js';
import { state, use, useStatus } from '../store.js';
import { inboxCount } from '../waiting.js';
import { button, card, code, dot, empty, facts, notice, row, when } from '../widgets.js';

/** @typedef {import('../types.js').Status} Status */

const NEARLY_FULL = 0.9;
const POWER_ROUTES = ['start', 'restart', 'shutdown', 'tunnel/restart'];

/** @param {Status} status */
export function boxState(status) {
  if (status.state === 'stopped') return dot('off', 'Stopped');
  if (status.state === 'broken') return dot('bad', 'Broken');
  if (status.state !== 'running') return dot('warn', capital(status.state));
  return status.tunnel.state === 'up' ? dot('good', 'Running') : dot('warn', 'Running, no tunnel');
}

function shutDown() {
  dialog(`Shut down ${state.box}?`, h('p', null, 'Its programs and services stop. Its disk and the shared folder are kept.'), [
    { label: 'Cut the power', danger: true, run: () => void start('shutdown', { force: true }) },
    { label: 'Shut down', run: () => void start('shutdown') },
  ]);
}

function restart() {
  confirm(`Restart ${state.box}?`, 'Its programs stop, and it starts again with its present settings.', 'Restart', () => start('restart'));
}

function restartTunnel() {
  confirm(`Restart the tunnel of ${state.box}?`, 'Open shells and connections end. The virtual machine and its programs keep running.',
    'Restart', () => start('tunnel/restart'));
}

/** @param {Status} status */
export const restartNotice = ({ restart_needed: keys }) =>
  keys.length > 0 && notice('warn', `Changes to ${keys.join(', ')} wait for a restart.`, button('Restart now', restart));

/** @param {Status} status */
function notices(status) {
  const waiting = inboxCount();
  return h('div.notices', null,
    status.problems.map(problem => notice('bad', `${[problem.cause, ...problem.fixes].map(capital).join('. ')}.`,
      logButtons([problem.cause, ...problem.fixes].join('\n')))),
    status.unfinished && notice('bad', capital(status.unfinished)),
    status.state === 'paused' &&
      notice('bad', 'A full disk on the host has paused the box. Nothing is lost: free some space first.',
        h('a', { href: `#/${state.box}/settings` }, 'See what takes it'), button('Go on', () => start('start'))),
    waiting > 0 && notice(status.guard.urgent ? 'bad' : 'warn', `${count(waiting, 'item')} in the inbox ${waiting === 1 ? 'needs' : 'need'} a decision.`,
      h('a', { href: `#/${state.box}/inbox` }, 'Open the inbox')),
    status.sandbox && !status.sandbox.enabled &&
      notice('warn', 'The box was started with no sandbox around QEMU and its link.', button('Restart with it', restart)),
    status.sandbox?.enabled && !status.sandbox.landlock_abi &&
      notice('warn', ['Landlock is missing or off in this kernel, so the sandbox around QEMU is weaker. See ', code('aibox doctor'), '.']),
    status.out_of_memory &&
      notice('warn', [`Memory ran out, so ${status.out_of_memory.killed} was ended. To give the box more: `, code(status.out_of_memory.fix), ', then restart it.'],
        h('a', { href: `#/${state.box}/settings` }, 'Open the settings')),
    restartNotice(status),
    status.state === 'running' && status.tunnel.state === 'stopped' && !isBusy(...POWER_ROUTES) &&
      notice('warn', 'The tunnel is down, so the box has no shells, ports or network.', button('Start the tunnel', () => start('tunnel/restart'))));
}

/** @param {Status} status */
function machine(status) {
  const disabled = isBusy(...POWER_ROUTES);
  const power = status.state === 'stopped'
    ? [button('Start', () => start('start'), { kind: 'primary', disabled })]
    : [button('Restart', restart, { disabled }), button('Shut down', shutDown, { kind: 'danger' })];
  const tunnel = status.tunnel.state;
  const tools = [
    button('Logs', () => showLogs(state.box), { kind: 'quiet' }),
    status.state === 'running' && button('Restart tunnel', restartTunnel, { kind: 'quiet', disabled }),
    ...power,
  ];
  return card({ title: status.box, tools }, facts([
    ['Virtual machine', [capital(status.state), status.accelerator && (status.accelerator === 'kvm' ? ', with KVM' : ', emulated')]],
    ['Tunnel', dot(tunnel === 'up' ? 'good' : tunnel === 'stopped' ? 'off' : 'warn', capital(tunnel))],
    ['Network', MODES[status.network]?.[0] ?? status.network],
    ['Shared folder', status.share ? code(status.share) : 'None'],
  ]));
}

/** @param {string} label @param {number} share from 0 to 1 */
function bar(label, share) {
  return h(share >= NEARLY_FULL ? 'progress.full' : 'progress', { value: Math.min(share, 1).toFixed(3), 'aria-label': label });
}

/** @param {string} label @param {string | null | undefined} used @param {string} total @param {number} share */
function gauge(label, used, total, share) {
  return h('section.card.gauge', null, h('h2', null, label),
    h('p', null, h('strong', null, used ?? total), h('span.muted', null, used ? ` of ${total}` : ' available')), bar(label, share));
}

/** @param {Status} status */
function resources(status) {
  const live = status.tunnel.state === 'up' ? use('status', 5, { resources: true }).data?.resources : null;
  return h('div.gauges', null,
    gauge('CPU', live && `${Math.round(live.cpu_percent)}%`, count(status.cpus, 'CPU'), live ? live.cpu_percent / 100 : 0),
    gauge('Memory', live && size(live.memory_used), size(status.memory), live ? live.memory_used / status.memory : 0),
    gauge('Disk', live && size(live.disk_used), size(live?.disk_total ?? status.disk), live ? live.disk_used / (live.disk_total || 1) : 0));
}

/** @param {number[]} hours */
function chart(hours) {
  const most = Math.max(...hours);
  const label = most ? `Tokens by the hour. The most, ${grouped(most)}, from ${hours.indexOf(most)}:00.` : 'No tokens yet today.';
  return h('div.chart', { role: 'img', 'aria-label': label },
    h('div.bars', null, hours.map((tokens, hour) => {
      const height = Math.max(2, 100 * tokens / (most || 1));
      return h('div', { title: `${hour}:00, ${count(tokens, 'token')}` },
        h(tokens ? 'svg.spent' : 'svg', null, h('rect', { y: `${100 - height}%`, width: '100%', height: `${height}%`, rx: 2 })));
    })),
    h('div.axis', null, ['0:00', '6:00', '12:00', '18:00'].map(hour => h('span', null, hour))));
}

/** @param {import('../types.js').Usage} usage */
function spending({ provider, tokens, cap, hours }) {
  return h('div.usage', { 'data-key': provider },
    h('div.gauge', null, h('h3', null, provider),
      h('p', null, h('strong', null, grouped(tokens)), h('span.muted', null, cap === null ? ' with no daily cap' : ` of ${grouped(cap)}`)),
      cap !== null && [bar(`${provider}: share of the daily cap`, cap ? tokens / cap : 1), tokens >= cap && dot('bad', 'The cap is reached')]),
    chart(hours));
}

/** @param {Status} status */
function editors(status) {
  const installed = status.services.some(service => service.name === 'vscode-server');
  const inBrowser = installed
    ? button('Open', () => openInTab('vscode/browser', {}), { of: 'VS Code in the browser', disabled: status.tunnel.state !== 'up' })
    : button('Install', () => start('setup', { step: 'vscode-server' }), { of: 'VS Code in the browser', disabled: isBusy('setup') });
  return card({ title: 'VS Code' }, h('ul.rows', null,
    row('browser', 'In the browser',
      ["Served by the box, and kept inside your browser's sandbox.", installed && status.state === 'stopped' && ' Start the box to open it.'], inBrowser),
    row('desktop', 'On the desktop', 'Your own VS Code, over Remote-SSH.',
      button('Open', () => start('vscode'), { of: 'VS Code on the desktop', disabled: isBusy('vscode') }))));
}

export function overview() {
  return when(useStatus(), status => [
    notices(status),
    machine(status),
    resources(status),
    card({ title: 'Tokens today' }, status.usage.length ? status.usage.map(spending) : empty('No API key yet',
      ['Tokens are counted for each provider that has a key. Add one under ', h('a', { href: `#/${state.box}/setup` }, 'Setup'), '.'])),
    editors(status),
  ]);
}
