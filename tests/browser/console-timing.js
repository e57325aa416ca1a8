// For tests/bench/console. Each load has an empty cache, and ends when the overview shows the box's state.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { address, aibox, play } from './console-page.js';

const ROUNDS = 9;
const MODULES = readdirSync(`${process.env.AIBOX_ROOT}/web/assets`, { recursive: true }).filter(name => name.endsWith('.js')).length;

const median = values => values.sort((a, b) => a - b)[values.length >> 1];

function noteWhenUsable() {
  window.usable = new Promise(resolve => new MutationObserver(() => {
    if (document.querySelector('.gauges')) requestAnimationFrame(() => resolve(performance.now()));
  }).observe(document, { childList: true, subtree: true }));
}

// The size includes the tabs that load afterwards.
async function measure(modules) {
  const time = await window.usable;
  const entries = () => [...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')];
  for (let tries = 0; entries().filter(entry => entry.name.endsWith('.js')).length < modules; tries++) {
    if (tries === 600) throw new Error('not every module was loaded');
    await new Promise(resolve => setTimeout(resolve, 100));
  }
  return { time, requests: entries().filter(entry => entry.responseEnd < time).length, bytes: entries().reduce((sum, entry) => sum + entry.transferSize, 0) };
}

async function visitOnce(browser, url, modules = 0) {
  const page = await browser.newPage();
  await page.addInitScript(noteWhenUsable);
  await page.goto(url);
  const figures = await page.evaluate(measure, modules);
  await page.close();
  return figures;
}

async function load(first) {
  const plain = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<p class=gauges>Hello')).listen(0, '127.0.0.1');
  await once(plain, 'listening');
  const floors = [];
  const loads = [];
  const commands = [];
  // It stays open, to keep the console running, but asks for nothing.
  await first.locator('.gauges').waitFor();
  await first.evaluate(() => Object.defineProperty(document, 'hidden', { value: true }));
  for (let round = 0; round < ROUNDS; round++) {
    loads.push(await visitOnce(first.context().browser(), address, MODULES));
    floors.push(await visitOnce(first.context().browser(), `http://127.0.0.1:${plain.address().port}/`));
    const started = performance.now();
    aibox('status', '--json');
    commands.push(performance.now() - started);
  }
  plain.close();
  console.log(`usable after          ${median(loads.map(each => each.time)).toFixed(0)} ms (median of ${ROUNDS})`);
  console.log(`a one-line page       ${median(floors.map(each => each.time)).toFixed(0)} ms`);
  console.log(`aibox status --json   ${median(commands).toFixed(0)} ms`);
  console.log(`requests until then   ${median(loads.map(each => each.requests))}`);
  console.log(`transferred           ${(median(loads.map(each => each.bytes)) / 1000).toFixed(0)} kB`);
}

await play({ load });
