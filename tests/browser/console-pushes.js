// The scenes of tests/host/web-console-pushes.bats.
import assert from 'node:assert/strict';
import { dialog, gone, inspect, jobEnds, play, press, row, sees, staysText, visit } from './console-page.js';

async function pushes(page) {
  await sees(page, '2 items in the inbox');
  await visit(page, 'Inbox');
  await inspect(page, 'pushes');
  await press(page, 'Review: push of agent/good');
  await staysText(dialog(page));
  await sees(dialog(page), 'risky files: .envrc');
  await sees(dialog(page), '+echo one');
  await inspect(page, 'push');
  await press(dialog(page), 'Approve and push');
  await jobEnds(page, 'Approve push');
  await press(page, 'Review: push of agent/bad');
  await press(dialog(page), 'Reject');
  await gone(row(page, 'agent/bad'));
}

async function forced(page) {
  const list = name => dialog(page).getByRole('list', { name });
  await visit(page, 'Inbox');
  await sees(row(page, 'Force push'), 'which loses 1 commit');
  await press(page, 'Review: push of agent/work');
  await staysText(list('Lost from agent/work'));
  await sees(list('New on agent/work'), 'Write instead');
  assert.doesNotMatch(await dialog(page).innerText(), /Write kept/);
  await inspect(page, 'force-push');
}

await play({ pushes, forced });
