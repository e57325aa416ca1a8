// service.js NAME URL [FILE]: checks that a guest's page works. The password is in PASSWORD, unless the URL logs in.
import { readFileSync, writeFileSync } from 'node:fs';
import { withPage } from './chromium.js';

const [name, url, file] = process.argv.slice(2);
// An emulated guest is this slow.
const TIMEOUT_SECONDS = 600;

const checks = {
  async opencode(page) {
    await page.getByText('Add project').first().waitFor();
    const health = await page.evaluate(() => fetch('/global/health').then(response => response.json()));
    if (!health.healthy) throw new Error(`opencode says ${JSON.stringify(health)}`);
  },

  // The name of the mode comes from the server.
  async dsh(page) {
    await page.getByText('Standard mode').waitFor();
  },

  // The folder's listing and the file's text come over the WebSocket.
  async 'vscode-server'(page) {
    await page.getByRole('treeitem', { name: 'greeting.txt' }).click();
    await page.locator('.view-line', { hasText: 'hello-from-the-host' }).waitFor();
  },

  async vite(page) {
    await page.getByText('before the edit').waitFor();
    writeFileSync(file, readFileSync(file, 'utf8').replace('before', 'after'));
    await page.getByText('after the edit').waitFor({ timeout: 120_000 });
  },
};

async function gateGivesUp(page) {
  await page.getByText(`${name} did not start`).waitFor();
  throw new Error(`${name} did not start`);
}

await withPage(async page => {
  await page.goto(url, { waitUntil: 'commit' });
  if (process.env.PASSWORD) {
    await page.getByLabel('Password').fill(process.env.PASSWORD);
    await page.getByRole('button', { name: 'Open' }).click();
  }
  await Promise.race([checks[name](page), gateGivesUp(page)]);
}, TIMEOUT_SECONDS);
