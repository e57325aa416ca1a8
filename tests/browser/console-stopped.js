// The scenes of tests/host/web-console.bats, which makes the box and its history.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  address, aibox, dialog, gone, inspect, jobEnds, MARKUP, origin, play, portCloses, portIsOpen, press, row, sees, staysText, visit,
} from './console-page.js';

const LONGER_THAN_THE_GRACE_MS = 6500;

async function looks(page) {
  await sees(page.locator('.usage'), '1,204,511 of 2,000,000');
  await page.getByRole('img', { name: 'The most, 1,204,511, from 0:00' }).waitFor();
  for (const tab of ['Overview', 'Inbox', 'Services', 'Snapshots', 'Agents', 'Network', 'Updates', 'Settings', 'Jobs', 'Setup']) {
    await visit(page, tab);
    assert.equal(await page.locator('.failure').count(), 0, tab);
    await inspect(page, tab.toLowerCase());
  }
  await page.goto(`${origin}/#`);
  await firstLoad(page);
}

async function authors(page) {
  const [risky, own] = ['Risky files', 'Your own changes'].map(name => page.getByRole('region', { name }));
  await visit(page, 'Inbox');
  await sees(row(risky, 'app/.envrc'), 'By the box');
  await sees(own, 'app/.npmrc');
  assert.doesNotMatch(await risky.innerText(), /npmrc/);
  assert.doesNotMatch(await own.innerText(), /envrc/);
  await inspect(page, 'own-changes');
  await press(own, 'Review: app/.npmrc');
  await sees(dialog(page), '+mine');
  await press(dialog(page), 'Accept');
  await gone(own);
  await sees(risky, 'app/.envrc');
}

async function inbox(page) {
  await visit(page, 'Inbox');
  await staysText(page.getByRole('region', { name: 'Risky files' }));
  await press(row(page, MARKUP), `Review: app/.git/hooks/${MARKUP}`);
  await staysText(dialog(page).locator('.diff'));
  await inspect(page, 'risky-file');
  await press(dialog(page), 'Restore');
  await gone(row(page, MARKUP));
  assert.ok(!existsSync(`app/.git/hooks/${MARKUP}`));

  // An answer holds only for the version that was shown.
  await press(page, 'Review: app/.git/hooks/pre-push');
  writeFileSync('app/.git/hooks/pre-push', '#!/bin/sh\necho swapped\n');
  await press(dialog(page), 'Accept');
  await jobEnds(page, 'Accept a change', 'Failed');
  await page.reload();
  await press(page, 'Review: app/.git/hooks/pre-push');
  await sees(dialog(page), '+echo swapped');
  await press(dialog(page), 'Accept');
  await sees(page, 'No risky changes');

  await press(page, 'Commits and other changes');
  await staysText(dialog(page).locator('summary'));
  await page.keyboard.press('Escape');

  await press(page, 'Allow for an hour: docs.example.org:443');
  await gone(row(page, 'docs.example.org:443'));
  await press(page, 'Allow: wiki.company.example:443');
  await sees(dialog(page), 'On a private network');
  await press(dialog(page), 'Allow');
  await sees(page, 'No blocked hosts');
  const { rules } = JSON.parse(aibox('net', 'list', '--json'));
  assert.ok(rules.find(({ rule }) => rule === 'docs.example.org').expires > Date.now() / 1000 + 3000);
  assert.ok(rules.find(({ rule }) => rule === 'wiki.company.example').private);

  // The proxy logs no such name, so this one is put into the answer.
  await page.route('**/net/log?*', route => route.fulfill({
    json: { connections: [], blocked: [{ host: `${MARKUP}\u202e`, port: 1, reason: 'not-listed', count: 1, last: Date.now() / 1000, command: null }] },
  }));
  await page.reload();
  await staysText(page.getByRole('region', { name: 'Blocked hosts' }));
  await sees(page, 'bold\\u{202e}:1');

  // A stopped box has no sandbox to report, so this is put into the answer too.
  const unconfined = { ...JSON.parse(aibox('status', '--json')), sandbox: { enabled: false, landlock_abi: 0 } };
  await page.route('**/status?*', route => route.fulfill({ json: unconfined }));
  await visit(page, 'Overview');
  await sees(page, 'started with no sandbox');
  await press(page, 'Logs');
  await dialog(page).getByText('Console', { exact: true }).click();
  await staysText(dialog(page));
}

async function changes(page) {
  await visit(page, 'Snapshots');
  await sees(row(page, 'Run 1'), 'All outside its folder');
  await press(page, 'What changed: Run 1');
  await sees(dialog(page), '+changed');
  await staysText(dialog(page));
  await page.keyboard.press('Escape');
  await press(page, 'Undo: Run 1');
  await sees(dialog(page), 'branch main of app/.git/');
  await staysText(dialog(page));
  await inspect(page, 'undo');
  await press(dialog(page), 'Undo');
  await sees(row(page, 'Run 1'), 'Undone');
  assert.equal(readFileSync('app/a.txt', 'utf8'), 'a\n');
  await press(page, 'Delete: before-upgrade');
  await press(dialog(page), 'Delete');
  await gone(row(page, 'before-upgrade'));

  // By keyboard alone. A refusal keeps the form, in aibox's words.
  await visit(page, 'Services');
  await page.keyboard.press('Tab');
  assert.equal(await page.locator(':focus').innerText(), 'Start');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.keyboard.type('vite');
  await page.keyboard.press('Tab');
  await page.keyboard.type('3000\n');
  await sees(dialog(page).getByRole('alert'), "already has a service 'vite'");
  await inspect(page, 'form');
  await page.getByLabel('Name').fill('api');
  await page.keyboard.press('Enter');
  await gone(dialog(page));
  await sees(row(page, 'api'), '127.0.0.1:3000');
  assert.equal(await page.locator(':focus').innerText(), 'Add a service');
  await press(page, 'Edit: api');
  await page.getByLabel('Port on this computer').fill('3001');
  await press(dialog(page), 'Save');
  await sees(row(page, 'api'), '127.0.0.1:3001 → port 3000');
  await press(page, 'Remove: api');
  await press(dialog(page), 'Remove');
  await gone(row(page, 'api'));

  await visit(page, 'Updates');
  await press(page, 'Check for updates');
  await sees(row(page, 'Linux kernel'), 'The box is not running');

  await visit(page, 'Setup');
  await press(page, 'Add a key: openai');
  await dialog(page).getByLabel('Key', { exact: true }).fill('sk-made-up');
  await press(dialog(page), 'Save');
  await sees(row(page, 'openai'), 'Saved');

  await visit(page, 'Network');
  await press(page, 'Allow a host');
  await dialog(page).getByLabel('Rule').fill('HTTPS://Pasted.Example.org/page');
  await page.getByLabel('For all boxes').check();
  await press(dialog(page), 'Allow');
  await sees(row(page, 'pasted.example.org'), 'All boxes');
  await row(page, 'pasted.example.org').getByRole('button').click();
  await press(dialog(page), 'Remove');
  await gone(row(page, 'pasted.example.org'));

  await page.getByRole('combobox', { name: 'Box' }).selectOption('other');
  await page.locator('.cards[data-key="#/other/network"]').waitFor();
  await page.getByRole('button', { name: /^None/ }).click();
  await sees(dialog(page), 'network of other');
  await press(dialog(page), 'Change');
  await page.getByRole('button', { name: /^None/, pressed: true }).waitFor();
  assert.deepEqual(['default', 'other'].map(box => aibox('-b', box, 'config', 'get', 'network')), ['allowlist\n', 'none\n']);
  await page.getByRole('button', { name: /^Open/ }).click();
  await sees(dialog(page), 'network of other');
  await page.goBack();
  await gone(dialog(page));
}

async function reloadFindsTheJob(page) {
  const holder = spawn('flock', [`${process.env.HOME}/.local/state/aibox/locks/box-default`, 'sh', '-c', 'echo; cat']);
  await once(holder.stdout, 'data');
  await visit(page, 'Snapshots');
  await press(page, 'Create a snapshot');
  await press(dialog(page), 'Create');
  await dialog(page).getByRole('progressbar').waitFor();
  await page.reload();
  await sees(page.locator('.job'), 'Waiting for another aibox command');
  await inspect(page, 'job', [['light', 1280]]);
  await press(page, 'Cancel: Save snapshot');
  await jobEnds(page, 'Save snapshot', 'Cancelled');
  holder.stdin.end();
}

// It is given the token, to show that the token alone would not do.
async function anotherPortIsRefused(context) {
  const server = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<p>A guest')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const guest = await context.newPage();
  await guest.goto(`http://127.0.0.1:${server.address().port}/`);
  const read = await guest.evaluate(([to, token]) => fetch(`${to}/cgi-bin/api/net/mode`, {
    method: 'POST', headers: { Authorization: `Bearer ${token}` }, body: '{"mode":"open"}',
  }).then(() => true, () => false), [origin, address.split('=')[1]]);
  assert.equal(read, false);
  assert.equal(aibox('config', 'get', 'network'), 'allowlist\n');
  await guest.close();
  server.close();
}

// The first tab, which has the token, is too busy to answer in time.
async function lateAnswerLogsIn(first, second) {
  await first.evaluate(() => {
    const { postMessage } = BroadcastChannel.prototype;
    window.held = new Promise(resolve => {
      BroadcastChannel.prototype.postMessage = function (message) { resolve({ send: () => postMessage.call(this, message) }); };
    });
  });
  await second.goto(origin);
  await sees(second, 'This tab has no token');
  await first.evaluate(async () => (await window.held).send());
}

async function lifetime(page) {
  const context = page.context();
  await sees(page, 'Stopped');
  assert.equal(page.url(), `${origin}/`);
  assert.deepEqual(await context.cookies(), []);
  await reloadFindsTheJob(page);
  await anotherPortIsRefused(context);

  const stranger = await context.browser().newPage();
  await stranger.goto(origin);
  await sees(stranger, 'This tab has no token');
  await stranger.close();

  const second = await context.newPage();
  await Promise.all([second.waitForResponse('**/watch'), lateAnswerLogsIn(page, second)]);
  await sees(second, 'Stopped');
  // A frozen tab runs no script at all, which is the worst that a background tab gets.
  await (await context.newCDPSession(second)).send('Page.setWebLifecycleState', { state: 'frozen' });
  await page.close();
  await sleep(LONGER_THAN_THE_GRACE_MS);
  assert.ok(await portIsOpen());
  await second.close();
  await portCloses();
}

// The checkout's build prints MARKUP, and then waits for the file "finish".
async function update(page) {
  await visit(page, 'Updates');
  await press(page, 'Check for updates');
  await sees(row(page, /^aibox/), 'Update available');
  await inspect(page, 'updates-checked', [['dark', 400]]);
  await press(page, 'Update: aibox');
  await press(dialog(page), 'Update');
  await staysText(page.locator('.job .activity'));

  // As when the console's own program is being rebuilt.
  const lost = page.waitForEvent('requestfailed', request => request.url().includes('/job?'));
  await page.route('**/job?*', route => route.abort(), { times: 1 });
  await lost;
  writeFileSync(`${process.env.HOME}/finish`, '');
  assert.match(await jobEnds(page, 'Update aibox'), /scripts: \w+ -> \w+/);
  await sees(row(page, /^aibox/), 'Up to date');
}

// What makes the first load quick: the status waits for no other module, and the overview for no other tab.
async function firstLoad(page) {
  await sees(page, 'Stopped');
  let release;
  const released = new Promise(resolve => { release = resolve; });
  await page.route('**/main.js', route => released.then(() => route.continue()));
  await page.route(/tabs\/(?!overview)/, route => route.abort());
  await Promise.all([page.waitForResponse(response => response.url().endsWith('/status?')), page.reload({ waitUntil: 'commit' })]);
  release();
  await press(page, 'Logs');
  await press(dialog(page), 'Close');
  await visit(page, 'Network');
  await sees(page, 'This tab did not load');
  await page.unrouteAll();
}

async function noBox(page) {
  await sees(page, 'There is no box default yet');
  await sees(page, "Make the box's disks");
  await press(page, 'Set it up');
  await inspect(page, 'no-box');
  process.kill(Number(process.env.WEB_PID), 'SIGINT');
  await sees(page, 'The console has stopped');
  await inspect(page, 'stopped', [['light', 1280]]);
}

// For tests/root/web-console.bats.
async function sudo(page) {
  await press(page, "Run: Install the host's packages");
  for (const ending of ['mistake', 'password']) {
    await page.getByLabel('Your password').fill(`-made-up ${ending}`);
    await press(dialog(page), 'Run');
    if (ending === 'mistake') await sees(dialog(page).getByRole('alert'), 'incorrect password');
  }
  await jobEnds(page, "Install the host's packages");
  await sees(row(page, "Install the host's packages"), 'Done');
  // The test reads the console's files, which it would remove once this tab is gone.
  process.kill(Number(process.env.WEB_PID), 'SIGSTOP');
}

await play({ looks, inbox, authors, changes, lifetime, update, noBox, sudo });
