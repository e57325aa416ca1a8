// What the console's browser tests share. A script lists its scenes, and bats names the one to run.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { withPage } from './chromium.js';

const PATIENCE_SECONDS = Number(process.env.AIBOX_TEST_PATIENCE ?? 120);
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

export async function jobEnds(page, title, result = 'Done') {
  const job = page.locator('.job', { hasText: title }).last();
  await job.locator('.state', { hasText: /Done|Failed|Cancelled/ }).waitFor();
  assert.equal(await job.locator('.state').innerText(), result, await job.innerText());
  await job.getByRole('button', { name: 'Dismiss' }).dispatchEvent('click');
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
    assert.ok(tries < 100, 'the port is still open');
    await sleep(200);
  }
}

// With AIBOX_TEST_SCREENSHOTS set to a folder, it also saves each look.
export async function inspect(page, name, looks = [['light', 1280], ['dark', 400]]) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(readFileSync(AXE, 'utf8'));
  for (const [colorScheme, width] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const folder = process.env.AIBOX_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png`, fullPage: !await dialog(page).count() });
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
