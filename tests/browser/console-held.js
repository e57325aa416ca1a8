// The scene of tests/host/web-console-held.bats.
import assert from 'node:assert/strict';
import { dialog, gone, inspect, play, press, row, sees, staysText, visit } from './console-page.js';

async function held(page) {
  await sees(page, '3 items in the inbox');
  await visit(page, 'Inbox');
  await press(page, 'Review: other.test:443');
  await press(dialog(page), 'For an hour');
  await gone(row(page, 'other.test'));
  await inspect(page, 'held');
  await press(page, 'Review: github: POST /good');
  await sees(dialog(page), 'POST https://api.github.com/good');
  await staysText(dialog(page));
  await press(dialog(page), 'Approve and send');
  await gone(row(page, '/good'));
  await press(page, 'Review: github: POST /long');
  await sees(dialog(page), 'approved only in a terminal');
  assert.equal(await dialog(page).getByRole('button', { name: 'Approve and send' }).count(), 0);
  await press(dialog(page), 'Reject');
  await sees(page, 'Nothing waits');
}

await play({ held });
