// What the browser tests share: the Chromium on PATH, or the one that CHROMIUM names.
import { execSync } from 'node:child_process';
import { chromium } from 'playwright-core';

// Runs check(page) in a new profile. With SCREENSHOT set, saves how the page ended up.
export async function withPage(check, timeoutSeconds = 30) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execSync('command -v chromium', { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--no-proxy-server'],
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(timeoutSeconds * 1000);
  try {
    await check(page);
  } catch (error) {
    console.error(`The page at ${page.url()} said:\n${await page.innerText('body', { timeout: 5000 }).catch(String)}`);
    throw error;
  } finally {
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    await browser.close();
  }
}
