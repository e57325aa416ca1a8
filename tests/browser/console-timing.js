// For tests/bench/console. Each load has an empty cache, and ends when the overview shows the box's state.
import { address, aibox, play } from './console-page.js';

const ROUNDS = 9;

const median = values => values.sort((a, b) => a - b)[values.length >> 1];

function noteWhenUsable() {
  window.usable = new Promise(resolve => new MutationObserver(() => {
    if (document.querySelector('.gauges')) requestAnimationFrame(() => resolve(performance.now()));
  }).observe(document, { childList: true, subtree: true }));
}

async function measure() {
  const time = await window.usable;
  const entries = [...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')];
  return { time, bytes: entries.reduce((sum, entry) => sum + entry.transferSize, 0) };
}

async function load(first) {
  const loads = [];
  const commands = [];
  // It stays open, to keep the console running, but asks for nothing.
  await first.locator('.gauges').waitFor();
  await first.evaluate(() => Object.defineProperty(document, 'hidden', { value: true }));
  for (let round = 0; round < ROUNDS; round++) {
    const page = await first.context().browser().newPage();
    await page.addInitScript(noteWhenUsable);
    await page.goto(address);
    loads.push(await page.evaluate(measure));
    await page.close();
    const started = performance.now();
    aibox('status', '--json');
    commands.push(performance.now() - started);
  }
  console.log(`usable after          ${median(loads.map(each => each.time)).toFixed(0)} ms (median of ${ROUNDS})`);
  console.log(`aibox status --json   ${median(commands).toFixed(0)} ms`);
  console.log(`transferred           ${(median(loads.map(each => each.bytes)) / 1000).toFixed(0)} kB`);
}

await play({ load });
