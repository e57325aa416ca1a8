// The scenes of tests/vm/web-console.bats and tests/vm/web-console-restarts.bats, on a real box.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import {
  aibox, dialog, gone, inspect, jobEnds, MARKUP, opensTab, play, portCloses, press, PROGRAM, row, sees, staysText, visit,
} from './console-page.js';

const LIGHT = [['light', 1280]];

const inBox = (script, ...words) => aibox('exec', 'bash', '-ec', script, 'bash', ...words);

async function addService(page) {
  await visit(page, 'Services');
  await press(page, 'Add a service');
  await page.getByLabel('Name').fill('site');
  await page.getByLabel('Port in the box').fill('3100');
  await press(dialog(page), 'Add');
  await row(page, 'site').locator('.state.bad').waitFor();
  inBox(`timeout 600 socat TCP-LISTEN:3100,fork,reuseaddr 'SYSTEM:read _; echo HTTP/1.1 200 OK; echo; echo from the guest; sleep 1' \
    </dev/null >/dev/null 2>&1 & echo $! >/tmp/site.pid`);
  await row(page, 'site').locator('.state.good').waitFor();

  const opened = await opensTab(page, 'Open: site');
  await sees(opened, 'from the guest');
  assert.deepEqual(await opened.evaluate(() => [window.opener, document.referrer, sessionStorage.length]), [null, '', 0]);
  await opened.close();
  inBox('kill $(</tmp/site.pid)');

  inBox('timeout 600 socat TCP-LISTEN:3101,fork,reuseaddr SYSTEM:true </dev/null >/dev/null 2>&1 & echo $! >/tmp/site.pid');
  await press(page, 'Forward: port 3101');
  await row(page, 'port-3101').locator('.state.good').waitFor();
  inBox('kill $(</tmp/site.pid)');
}

async function allowHost(page) {
  const server = createServer((_, response) => response.end('reached')).listen(0, '203.0.113.11');
  await once(server, 'listening');
  const target = `other.example.org:${server.address().port}`;
  const fetchInBox = async () => (await promisify(execFile)(PROGRAM, ['exec', 'curl', '-s', `http://${target}/`])).stdout;
  await visit(page, 'Inbox');
  assert.match(await fetchInBox(), /not on the allow list/);
  await press(page, `Allow: ${target}`);
  await jobEnds(page, `Allow ${target}`);
  assert.equal(await fetchInBox(), 'reached');
  await gone(row(page, target));
  server.close();
  await visit(page, 'Network');
  await sees(page.getByRole('row', { name: target }).first(), 'Allowed');
}

async function createSnapshot(page) {
  await visit(page, 'Snapshots');
  await press(page, 'Create a snapshot');
  await page.getByLabel('Name').fill('clicked');
  await press(dialog(page), 'Create');
  await jobEnds(page, 'Save snapshot clicked');
}

async function dayToDay(page) {
  await sees(page.locator('.gauge', { hasText: 'CPU' }), /^\d+%$/);
  await addService(page);
  await allowHost(page);

  writeFileSync('kept', 'before');
  await createSnapshot(page);
  inBox('echo after >kept; touch "$1"', MARKUP);
  await press(page, 'What changed: clicked');
  await staysText(dialog(page));
  await press(dialog(page), 'Close');
  await press(page, 'Revert: clicked');
  await page.getByLabel('Only the shared files').check();
  await press(dialog(page), 'Revert');
  await jobEnds(page, 'Revert to clicked');
  assert.equal(readFileSync('kept', 'utf8'), 'before');
  assert.ok(!existsSync(MARKUP));

  await page.close();
  await portCloses();
}

async function liveSession() {
  const session = spawn(PROGRAM, ['exec', 'sh', '-c', 'echo; sleep 600']);
  await once(session.stdout, 'data');
  return session;
}

async function power(page) {
  await createSnapshot(page);
  inBox('touch ~/after-the-snapshot');
  await press(page, 'Revert: clicked');
  await sees(dialog(page), 'restarts the box');
  await inspect(page, 'revert');
  await press(dialog(page), 'Revert');
  await jobEnds(page, 'Revert to clicked');
  inBox('test ! -e ~/after-the-snapshot');

  const session = await liveSession();
  await visit(page, 'Overview');
  await press(page, 'Shut down');
  await press(dialog(page), 'Shut down');
  await sees(dialog(page), `(process ${session.pid})`);
  await inspect(page, 'question', LIGHT);
  await press(dialog(page), 'Go ahead');
  await jobEnds(page, 'Shut down default');
  await press(page, 'Start');
  await jobEnds(page, 'Start default');
  await sees(page.locator('.heading'), /^Running$/);
  // What a job started does not end with the console.
  await page.close();
  await portCloses();
  aibox('status', '--check');
}

async function builtInService(page) {
  await visit(page, 'Services');
  await sees(row(page, 'opencode'), 'built in');
  const password = aibox('service', 'password', 'opencode').trim();
  assert.ok(!(await page.content()).includes(password));
  await press(page, 'Password: opencode');
  await sees(dialog(page), password);
  await press(dialog(page), 'Cancel');

  await press(page, 'LAN: opencode');
  await page.getByLabel('30 minutes').check();
  await page.getByLabel('Address').fill('198.51.100.1');
  await inspect(page, 'lan', LIGHT);
  await press(dialog(page), 'Put on the LAN');
  await sees(row(page, 'opencode'), /0:2\d:\d\d left/);
  await inspect(page, 'services-running');
  await press(page, 'End LAN: opencode');
  await page.getByRole('button', { name: 'LAN: opencode', exact: true }).waitFor();

  await press(page, 'Restart: opencode');
  await press(dialog(page), 'Restart');
  await jobEnds(page, 'Restart opencode');
  await press(page, 'Log: opencode');
  await sees(dialog(page), 'aibox-web@opencode');
}

async function restarts(page) {
  const boot = () => inBox('cat /proc/sys/kernel/random/boot_id');
  const first = boot();
  const session = await liveSession();
  const ended = once(session, 'exit');
  await press(page, 'Restart tunnel');
  await press(dialog(page), 'Restart');
  await sees(dialog(page), `(process ${session.pid})`);
  await press(dialog(page), 'Go ahead');
  await jobEnds(page, 'Restart the tunnel');
  await ended;

  aibox('tunnel', 'stop', '--yes');
  await sees(page.locator('.heading'), 'Running, no tunnel');
  await inspect(page, 'no-tunnel', LIGHT);
  await visit(page, 'Services');
  await sees(page, 'The tunnel, which carries every port, is down');
  await press(page, 'Start the tunnel');
  await visit(page, 'Overview');
  await jobEnds(page, 'Restart the tunnel');
  assert.equal(boot(), first);

  aibox('config', 'set', 'memory', '1536M');
  await sees(page, 'Changes to memory wait for a restart');
  await press(page, 'Restart');
  await press(dialog(page), 'Restart');
  await jobEnds(page, 'Restart default');
  await gone(page.getByText('wait for a restart'));
  await sees(page.locator('.gauge', { hasText: 'Memory' }), 'of 1.5 GiB');
  assert.notEqual(boot(), first);
}

async function editors(page) {
  await press(page, 'Open: VS Code on the desktop');
  await sees(dialog(page), 'Remote-SSH trusts the remote end');
  await sees(dialog(page), '~/.ssh/config');
  await inspect(page, 'remote-ssh', LIGHT);
  assert.ok(!existsSync(`${process.env.HOME}/code-ran`));
  await press(dialog(page), 'Go ahead');
  await jobEnds(page, 'Open VS Code');
  assert.match(readFileSync(`${process.env.HOME}/code-ran`, 'utf8'), /^--folder-uri vscode-remote:\/\/ssh-remote\+aibox-default\/.+/);

  const opened = await opensTab(page, 'Open: VS Code in the browser');
  await opened.locator('#vscode-workbench-web-configuration').waitFor({ state: 'attached' });
  assert.equal(new URL(opened.url()).searchParams.get('folder'), process.env.SHARE);
}

async function firstSetup(page) {
  await press(page, 'Set it up');
  await page.getByLabel('Folder to share').fill('~/my project');
  await page.getByLabel('vscode-server').uncheck();
  await page.getByLabel('Memory').fill('1G');
  await page.getByLabel(/^None/).check();
  await press(dialog(page), 'Set up');
  // With no network the image cannot be built, so the test brings one.
  await sees(dialog(page).getByRole('alert'), 'Building the image failed');
  execFileSync('cp', ['-al', `${process.env.AIBOX_TEST_IMAGES}/.`, `${process.env.HOME}/.local/share/aibox/images`]);
  await press(dialog(page), 'Set up');
  await sees(dialog(page), /Step \d+ of \d+/);
  await inspect(page, 'first-setup', LIGHT);
  await jobEnds(page, 'Set up default');
  await sees(page.locator('.heading'), /^Running$/);
  await gone(page.getByText('To do').first());
  await visit(page, 'Overview');
  await sees(page, `${process.env.HOME}/my project`);
  await sees(page.locator('.gauge', { hasText: 'Memory' }), 'of 1 GiB');
  await sees(page.locator('.gauge', { hasText: 'CPU' }), /^\d+%$/);
  await inspect(page, 'overview-running');
}

await play({ dayToDay, power, builtInService, restarts, editors, firstSetup });
