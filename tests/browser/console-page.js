// What the console's browser tests share. A script lists its scenes, and bats names the one to run.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { withPage } from './chromium.js';

const PATIENCE_SECONDS = Number(process.env.AIBOX_TEST_PATIENCE ?? 240);
const EVERY_LOOK = [['light', 1280], ['dark', 1280], ['light', 400], ['dark', 400]];
const AXE = new URL('tools/node_modules/axe-core/axe.min.js', import.meta.url);

export const address = process.env.WEB_URL;
export const { origin, port } = new URL(address);
export const PROGRAM = `${process.env.AIBOX_ROOT}/aibox`;
export const MARKUP = '<img src=x onerror=alert(1)><b>bold';

export const aibox = (...words) => execFileSync(PROGRAM, words, { encoding: 'utf8', stdio: 'pipe' });
export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const sees = (scope, text) => scope.getByText(text).first().waitFor();
export const dialog = page => page.getByRole('dialog');
export const row = (page, text) => page.locator('.row', { hasText: text });
export const gone = locator => locator.waitFor({ state: 'detached' });

export async function visit(page, tab) {
  await page.getByRole('navigation').getByRole('link', { name: tab }).click();
  await page.getByRole('heading', { level: 1, name: tab }).waitFor();
  await page.waitForFunction(() => !document.querySelector('.loading'));
}

// Runs in the page. A job that went well leaves the panel by itself, perhaps before a starved test has looked.
function noteEndedJobs() {
  window.endedJobs = {};
  new MutationObserver(() => {
    for (const job of document.querySelectorAll('.job')) {
      const state = job.querySelector('.state').textContent;
      if (/Done|Failed|Cancelled/.test(state)) window.endedJobs[job.dataset.key] ??= { state, text: job.textContent };
    }
  }).observe(document, { childList: true, characterData: true, subtree: true });
}

// Returns the text of the first such job that it has not returned before.
export async function jobEnds(page, title, result = 'Done') {
  const ended = await page.waitForFunction(wanted => {
    const [id, job] = Object.entries(window.endedJobs).find(([, each]) => !each.taken && each.text.startsWith(wanted)) ?? [];
    if (!job) return null;
    job.taken = true;
    document.querySelector(`.job[data-key="${id}"] [data-key=Dismiss]`)?.click();
    return job;
  }, title, { polling: 100 });
  const { state, text } = await ended.jsonValue();
  assert.ok(state.startsWith(result), text);
  return text;
}

// When the address is slow to come, the browser would block a new tab, so the console shows a link.
export async function opensTab(page, button) {
  const opened = page.context().waitForEvent('page');
  const link = page.getByRole('link', { name: 'Open it in a new tab' });
  await press(page, button);
  await Promise.any([opened, link.waitFor()]);
  if (await link.count()) {
    await link.click();
    await press(dialog(page), 'Close');
  }
  return opened;
}

export async function staysText(scope) {
  await sees(scope, MARKUP);
  assert.equal(await scope.locator('b, img[src=x]').count(), 0);
}

export function portIsOpen() {
  return new Promise(resolve => {
    const socket = connect(Number(port), '127.0.0.1', () => resolve(Boolean(socket.destroy()))).on('error', () => resolve(false));
  });
}

export async function portCloses() {
  for (let tries = 0; await portIsOpen(); tries++) {
    assert.ok(tries < 5 * PATIENCE_SECONDS, 'the port is still open');
    await sleep(200);
  }
}

// With AIBOX_TEST_SCREENSHOTS set to a folder, it takes every look and saves it.
export async function inspect(page, name, looks = [['light', 1280], ['dark', 400]]) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(readFileSync(AXE, 'utf8'));
  const folder = process.env.AIBOX_TEST_SCREENSHOTS;
  for (const [colorScheme, width] of folder ? EVERY_LOOK : looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}-${width}.png`, fullPage: !await dialog(page).count() });
    const faults = await page.evaluate(async () => (await window.axe.run({ resultTypes: ['violations'], preload: false })).violations
      .flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html}: ${node.failureSummary}`)));
    assert.deepEqual(faults, [], `${name}, ${colorScheme}`);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than ${width} px`);
  }
  await page.setViewportSize({ width: 1280, height: 800 });
}

// A script error, a breach of the CSP or a request to another origin fails any scene.
export function play(scenes) {
  return withPage(async first => {
    const context = await first.context().browser().newContext();
    const faults = [];
    context.setDefaultTimeout(PATIENCE_SECONDS * 1000);
    context.on('weberror', error => faults.push(error.error().stack));
    context.on('console', message => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    const page = await context.newPage();
    await page.addInitScript(noteEndedJobs);
    page.on('request', request => request.url().startsWith(origin) || faults.push(request.url()));
    await page.goto(address);
    try {
      await scenes[process.argv[2]](page);
    } catch (error) {
      console.error(faults, await page.innerText('body', { timeout: 5000 }).catch(String));
      throw error;
    }
    assert.deepEqual(faults, []);
  }).catch(error => {
    // A server or a child of the failed scene would keep the process alive.
    console.error(error);
    process.exit(1);
  });
}
