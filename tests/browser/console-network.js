// The scene of tests/host/web-console-network.bats.
import assert from 'node:assert/strict';
import { dialog, gone, inspect, jobEnds, play, press, row, sees, visit } from './console-page.js';

async function rules(page) {
  await visit(page, 'Inbox');
  const checked = page.waitForResponse('**/net/check?*nowhere*');
  await press(page, 'Allow: nowhere.example:443');
  assert.equal((await (await checked).json()).answer.reason, 'failed');
  await jobEnds(page, 'Allow nowhere.example');
  await press(page, 'Allow: wiki.company.example:443');
  await jobEnds(page, 'Allow wiki.company.example');
  // Its name is allowed now, and what still blocks it is its address.
  await sees(row(page, 'wiki.company.example'), 'On a private network');
  assert.equal(await row(page, 'nowhere.example').count(), 0);

  await visit(page, 'Network');
  const [exact, wildcard] = [/^api\.anthropic/, /^\*\.anthropic/].map(name => row(page, name));
  await sees(exact, 'No effect');
  await sees(wildcard, 'api.anthropic.com:443 stays blocked');
  assert.doesNotMatch(await wildcard.innerText(), /No effect/);
  await inspect(page, 'rules', [['dark', 400]]);

  const timed = row(page, /twice\.example.* left/);
  await press(timed, 'Remove: twice.example');
  await sees(dialog(page), 'Its other rule for twice.example stays');
  await press(dialog(page), 'Remove');
  await gone(timed);
  assert.equal(await row(page, 'twice.example').count(), 1);
}

await play({ rules });
