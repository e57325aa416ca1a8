// The scenes of tests/vm/console.bats and tests/full/console.bats, on a real box.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { aibox, dialog, gone, inspect, jobEnds, MARKUP, play, portCloses, press, PROGRAM, row, sees, staysText, visit } from './console-page.js';

const LIGHT = [['light', 1280]];

const inBox = (script, ...words) => aibox('exec', 'bash', '-ec', script, 'bash', ...words);

async function addService(page) {
  await visit(page, 'Services');
  await press(page, 'Add a service');
  await page.getByLabel('Name').fill('site');
  await page.getByLabel('Port in the box').fill('3100');
  await press(dialog(page), 'Add');
  await row(page, 'site').locator('.state.bad').waitFor();
  inBox(`timeout 120 socat TCP-LISTEN:3100,fork,reuseaddr 'SYSTEM:read _; echo HTTP/1.1 200 OK; echo; echo from the guest; sleep 1' \
    </dev/null >/dev/null 2>&1 & echo $! >/tmp/site.pid`);
  await row(page, 'site').locator('.state.good').waitFor();

  const opened = await openService(page, 'site');
  await sees(opened, 'from the guest');
  assert.deepEqual(await opened.evaluate(() => [window.opener, document.referrer, sessionStorage.length]), [null, '', 0]);
  await opened.close();
  inBox('kill $(</tmp/site.pid)');
}

// When the address is slow to come, the browser would block a new tab, so the console shows a link.
async function openService(page, name) {
  const opened = page.context().waitForEvent('page');
  const link = page.getByRole('link', { name: 'Open it in a new tab' });
  await press(page, `Open: ${name}`);
  await Promise.any([opened, link.waitFor()]);
  if (await link.count()) {
    await link.click();
    await press(dialog(page), 'Close');
  }
  return opened;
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

async function power(page) {
  await createSnapshot(page);
  inBox('touch ~/after-the-snapshot');
  await press(page, 'Revert: clicked');
  await sees(dialog(page), 'restarts the box');
  await inspect(page, 'revert');
  await press(dialog(page), 'Revert');
  await jobEnds(page, 'Revert to clicked');
  inBox('test ! -e ~/after-the-snapshot');

  const session = spawn(PROGRAM, ['exec', 'sh', '-c', 'echo; sleep 600']);
  await once(session.stdout, 'data');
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
  const password = aibox('service-password', 'opencode').trim();
  assert.ok(!(await page.content()).includes(password));
  await press(page, 'Password: opencode');
  await sees(dialog(page), password);
  await press(dialog(page), 'Cancel');

  await press(page, 'LAN: opencode');
  await page.getByLabel('30 minutes').check();
  await page.getByLabel('Address').fill('198.51.100.1');
  await inspect(page, 'lan', LIGHT);
  await press(dialog(page), 'Put on the LAN');
  await sees(row(page, 'opencode'), /0:29:\d\d left/);
  await inspect(page, 'services-running');
  await press(page, 'End LAN: opencode');
  await page.getByRole('button', { name: 'LAN: opencode', exact: true }).waitFor();

  await press(page, 'Restart: opencode');
  await press(dialog(page), 'Restart');
  await jobEnds(page, 'Restart opencode');
  await press(page, 'Log: opencode');
  await sees(dialog(page), 'aibox-web@opencode');
}

await play({ dayToDay, power, builtInService });
