// The scenes of tests/host/web-console-jobs.bats.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { aibox, dialog, gone, inspect, jobEnds, MARKUP, play, press, row, sees, staysText, visit } from './console-page.js';

const { HOME } = process.env;
const DATA = `${HOME}/.local/share/aibox`;
const LIGHT = [['light', 1280]];
const LONGER_THAN_A_SUCCESS_SHOWS_MS = 7000;

const setting = (key, ...words) => JSON.parse(aibox(...words, 'config', 'get', key, '--json'));
const job = (page, title) => page.locator('.job', { hasText: title });
const region = (page, name) => page.getByRole('region', { name, exact: true });
const input = (page, label) => dialog(page).getByLabel(label, { exact: true });
const refusal = (page, text) => sees(dialog(page).getByRole('alert'), text);
const dismiss = (page, title) => Promise.all([page.waitForResponse('**/job/dismiss'), press(page, `Dismiss: ${title}`)]);

// The box's network is "none", and its image is damaged.
async function kept(page) {
  await page.clock.install();
  const starts = [];
  page.on('request', request => request.url().endsWith('/api/start') && starts.push(request));
  await page.getByRole('button', { name: 'Start', exact: true }).dblclick();
  await sees(job(page, 'Start default'), /^Failed$/);
  assert.equal(starts.length, 1);

  await visit(page, 'Network');
  await press(page, 'Allow a host');
  await input(page, 'Rule').fill('example.org');
  await press(dialog(page), 'Allow');
  await sees(job(page, 'Allow example.org'), 'Done, with 1 warning');
  await page.clock.fastForward(LONGER_THAN_A_SUCCESS_SHOWS_MS);
  assert.equal(await page.locator('.job').count(), 2);

  await page.reload();
  await sees(job(page, 'Allow example.org'), 'no rule has any effect');
  await sees(job(page, 'Start default').getByRole('group'), 'aibox: ');
  await inspect(page, 'kept-jobs', LIGHT);
  await dismiss(page, 'Start default');
  await page.reload();
  await job(page, 'Allow example.org').waitFor();
  assert.equal(await page.locator('.job').count(), 1);
  await dismiss(page, 'Allow example.org');
  await visit(page, 'Jobs');
  await sees(row(page, 'Allow example.org'), 'no rule has any effect');
  await press(page, 'Output: Start default');
  await sees(dialog(page), /\$ aibox start\n[^]*aibox: /);
}

async function warnings(page) {
  const records = `${DATA}/boxes/default/history/snapshots`;
  aibox('snapshot', 'create', 'bare', '--disk-only');
  writeFileSync(`${records}/torn.json`, '{');
  await visit(page, 'Snapshots');
  await sees(region(page, 'Warnings'), 'snapshot torn is left out');
  await inspect(page, 'warning');
  await press(page, 'Revert: bare');
  await sees(dialog(page).locator('.warning'), 'holds the disk only');
  await press(dialog(page), 'Cancel');
  assert.doesNotMatch(await region(page, 'Warnings').innerText(), /holds the disk only/);

  // A warning that aibox does not repeat is kept too.
  rmSync(`${records}/torn.json`);
  await page.reload();
  await row(page, 'bare').waitFor();
  await press(region(page, 'Warnings'), 'Dismiss');
  await gone(page.locator('.warning'));
  await visit(page, 'Jobs');
  await sees(region(page, 'Other warnings'), 'snapshot torn is left out');
  await inspect(page, 'history');

  await visit(page, 'Snapshots');
  writeFileSync(`${records}/torn.json`, '{');
  await sees(region(page, 'Warnings'), 'snapshot torn is left out');
}

// A stopped box has no tunnel to lose, so that is put into the answer.
async function tunnel(page) {
  const status = JSON.parse(aibox('status', '--json'));
  const logs = `${HOME}/.local/state/aibox/boxes/default`;
  mkdirSync(logs, { recursive: true });
  writeFileSync(`${logs}/tunnel.log`, `${MARKUP}\n`);
  const problems = [{ kind: 'link', cause: 'its link ends at each try; see why: aibox -b default logs tunnel', fixes: [] }];
  let json = { ...status, state: 'running', tunnel: { state: 'stopped', supervisor: null } };
  await page.route('**/api/status?*', route => route.fulfill({ json }));
  await visit(page, 'Services');
  await sees(page, 'The tunnel, which carries every port, is down');
  await page.getByRole('button', { name: 'Start the tunnel' }).waitFor();
  await inspect(page, 'services-no-tunnel', LIGHT);
  json = { ...status, state: 'broken', problems };
  await sees(page, 'The box is broken, so nothing answers');
  await page.getByRole('link', { name: 'Open the overview' }).click();
  await press(page, 'Show the tunnel log');
  await staysText(dialog(page));
}

async function forms(page) {
  await visit(page, 'Snapshots');
  await press(page, 'Create a snapshot');
  await input(page, 'Name').fill('no good');
  await press(dialog(page), 'Create');
  await refusal(page, 'is not a snapshot name');
  assert.equal(await input(page, 'Name').inputValue(), 'no good');
  await press(dialog(page), 'Cancel');
  await gone(page.locator('.job'));

  // A form that was hidden comes back from its failed job.
  aibox('snapshot', 'create', 'taken');
  const holder = spawn('flock', [`${HOME}/.local/state/aibox/locks/box-default`, 'sh', '-c', 'echo; cat']);
  await once(holder.stdout, 'data');
  await press(page, 'Create a snapshot');
  await input(page, 'Name').fill('taken');
  await press(dialog(page), 'Create');
  await dialog(page).getByRole('progressbar').waitFor();
  await press(dialog(page), 'Hide');
  await gone(dialog(page));
  holder.stdin.end();
  await press(page, 'Back to the form: Save snapshot taken');
  await refusal(page, 'already');
  await input(page, 'Name').fill('free');
  await dialog(page).getByRole('button', { name: 'Create' }).dblclick();
  await row(page, 'free').waitFor();

  await visit(page, 'Network');
  await page.getByRole('button', { name: /^Allow list/ }).click();
  await press(dialog(page), 'Change');
  await jobEnds(page, 'Set the network to “Allow list”');
  await visit(page, 'Jobs');
  assert.equal(await row(page, 'Save snapshot free').count(), 1);

  await visit(page, 'Setup');
  await press(page, 'Make another box');
  await input(page, 'Name').fill('My Box');
  await input(page, 'Folder to share').fill('code/app');
  await press(dialog(page), 'Make the box');
  await refusal(page, 'is not a box name');
  assert.equal(await input(page, 'Folder to share').inputValue(), 'code/app');
}

// With no network, no image can be built, so each setup fails once it has saved its answers.
async function firstSetup(page) {
  async function hasTheAnswers() {
    assert.ok(await dialog(page).getByLabel(/^None/).isChecked());
    assert.deepEqual(await dialog(page).locator('[name=harness]:checked').evaluateAll(all => all.map(each => each.value)), ['claude', 'codex']);
    assert.equal(await input(page, 'CPUs').inputValue(), '1');
  }
  await press(page, 'Set it up');
  await input(page, 'Folder to share').fill('code/app');
  await dialog(page).getByLabel('vscode-server').uncheck();
  await dialog(page).getByLabel('codex').check();
  await input(page, 'Memory').fill('1 gig');
  await input(page, 'CPUs').fill('1');
  await dialog(page).getByLabel(/^None/).check();
  await press(dialog(page), 'Set up');
  await refusal(page, 'memory');
  await hasTheAnswers();
  await inspect(page, 'setup-typo');

  await page.reload();
  await sees(job(page, 'Set up default'), /^Failed$/);
  await dismiss(page, 'Set up default');
  await press(page, 'Set it up');
  await hasTheAnswers();
  await input(page, 'Memory').fill('1G');
  await press(dialog(page), 'Set up');
  await refusal(page, 'Building the image failed');
  assert.deepEqual(['share', 'harnesses', 'memory', 'cpus', 'network'].map(key => setting(key)), [`${HOME}/code/app`, ['claude', 'codex'], 2 ** 30, 1, 'none']);
  writeFileSync(`${HOME}/.local/state/aibox/image-build.log`, `${MARKUP}\n`, { flag: 'a' });
  await press(dialog(page), 'Show the image-build log');
  await staysText(page.getByRole('dialog', { name: 'The image-build log' }));
  await page.keyboard.press('Escape');
  await press(dialog(page), 'Cancel');
  await press(page, 'Finish setup');
  await hasTheAnswers();
}

async function change(page, name, label, value) {
  await press(page, `Change: ${name}`);
  await input(page, label).fill(value);
  await press(dialog(page), 'Save');
}

async function settings(page) {
  await visit(page, 'Settings');
  await change(page, 'Memory', 'Memory', 'lots');
  await refusal(page, 'lots');
  await input(page, 'Memory').fill('1536M');
  await press(dialog(page), 'Save');
  await sees(row(page, 'Memory'), '1.5 GiB');
  await press(page, 'Change: Memory');
  assert.equal(await input(page, 'Memory').inputValue(), '1536M');
  await press(dialog(page), 'Cancel');
  mkdirSync(`${HOME}/code`);
  for (const [name, label, value, shown] of [
    ['CPUs', 'CPUs', '1', /^1$/], ['Disk', 'Disk', '50G', '50 GiB'], ['Shut down when idle', 'After', '90m', 'After 90m'],
    ['Shut down when idle', 'After', 'off', 'Never'], ['Shared folder', 'Folder to share', 'code', `${HOME}/code`],
    ['Folders on the box’s own disk', 'Names', 'build, .venv', 'build, .venv'],
    ['Debian packages', 'Names', 'jq  make', 'jq, make'], ['Debian packages', 'Names', '', 'None'],
  ]) {
    await change(page, name, label, value);
    await sees(region(page, 'Settings of default').locator('.row', { hasText: name }), shown);
    await jobEnds(page, `Change “${name}” of default`);
  }
  await press(page, 'Change: Agents and tools');
  await dialog(page).getByLabel('docker').check();
  await press(dialog(page), 'Save');
  await sees(row(page, 'Agents and tools'), 'claude, docker');
  assert.deepEqual(['memory', 'guest-only', 'packages'].map(key => setting(key)), [1536 * 2 ** 20, ['build', '.venv'], []]);
}

async function hiddenAndDisk(page) {
  const unused = `${DATA}/images/debian-13-0`;
  const hidden = region(page, 'Hidden files');
  mkdirSync(unused);
  writeFileSync(`${unused}/disk.qcow2`, Buffer.alloc(3 * 2 ** 20, 1));
  for (const number of [0, 1]) writeFileSync(`${DATA}/images/debian-13-${number}/manifest.json`, '{}');
  aibox('hide', 'add', MARKUP);
  await visit(page, 'Settings');
  await staysText(hidden);
  await press(page, 'Hide a name');
  await input(page, 'Name').fill('a/b');
  await dialog(page).getByLabel('From all boxes').check();
  await press(dialog(page), 'Hide it');
  await refusal(page, 'a/b');
  await input(page, 'Name').fill('*.p12');
  await press(dialog(page), 'Hide it');
  await sees(row(hidden, '*.p12'), 'All boxes');
  await jobEnds(page, 'Hide *.p12');
  assert.deepEqual(setting('hide'), ['*.p12', MARKUP]);
  await sees(row(page, 'Image debian-13-0'), '3 MiB');
  await inspect(page, 'settings-used');
  await press(page, 'Remove: *.p12');
  await press(dialog(page), 'Remove');
  await jobEnds(page, 'Stop hiding *.p12');
  assert.deepEqual(setting('hide'), [MARKUP]);

  await press(page, 'Free space');
  await sees(dialog(page), 'Images that no box uses: debian-13-0');
  await press(dialog(page), 'Cancel');
  assert.ok(existsSync(unused));
  await press(page, 'Free space');
  await press(dialog(page), 'Go ahead');
  await gone(row(page, 'Image debian-13-0'));
  assert.ok(!existsSync(unused));
}

await play({ kept, warnings, tunnel, forms, firstSetup, settings, hiddenAndDisk });
