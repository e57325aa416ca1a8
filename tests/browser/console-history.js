// The scenes of tests/host/web-console-history.bats.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { aibox, dialog, gone, inspect, jobEnds, play, press, row, sees, visit } from './console-page.js';

const ONE_LOOK = [['dark', 400]];

const paths = page => dialog(page).getByRole('list', { name: 'Paths' }).getByRole('listitem');
const run = (page, id) => page.locator(`.row[data-key="Run ${id}"]`);

async function undo(page) {
  await visit(page, 'Snapshots');
  assert.match(await run(page, 1).innerText(), /API calls\s+github: 2 sent, 1 refused\s+Tool calls\s+Unknown\s+Ended for lack of memory\s+cc1/);
  await press(page, 'Undo: Run 2');
  await sees(dialog(page), 'your own edits since then are taken back with it');
  await sees(paths(page), 'other/b.txt');
  await inspect(page, 'undo-interrupted', ONE_LOOK);
  await press(dialog(page), 'Undo');
  await sees(run(page, 2), /^Undone$/);

  await press(page, 'Undo: Run 1');
  await sees(dialog(page).locator('li', { hasText: 'branch main' }), 'Leave');
  await press(dialog(page), 'Undo');
  await sees(run(page, 1), 'Undone in part');
  await sees(run(page, 1), 'Branch main, with its commits');
  assert.equal(execFileSync('git', ['-C', 'app', 'log', '--format=%s'], { encoding: 'utf8' }), 'mine\nagent\nfirst\n');
  await inspect(page, 'undone-in-part', ONE_LOOK);
}

async function revert(page) {
  // A stopped box does not restart, so that is put into the answer.
  const plan = JSON.parse(aibox('snapshot', 'revert', 'both', '--dry-run', '--json'));
  await page.route('**/snapshot/plan?*name=both*', route => route.fulfill({ json: { ...plan, restarts: true } }));
  await visit(page, 'Snapshots');
  await press(page, 'Revert: disk');
  await sees(dialog(page), 'The shared files stay as they are');
  assert.doesNotMatch(await dialog(page).innerText(), /differs/);
  await press(dialog(page), 'Cancel');

  await press(page, 'Revert: both');
  await sees(dialog(page), 'restarts the box');
  await sees(dialog(page), 'Risky: 2 · Delete: 4 · Restore: 601');
  assert.deepEqual((await paths(page).allTextContents()).slice(0, 5),
    ['Deleteapp/.git/hooks/pre-pushRisky', 'Deleteapp/zone/.envrcRisky', 'Deleteapp/zone/', 'Deleteapp/zone/new', 'Restoreapp/many/']);
  await inspect(page, 'revert', ONE_LOOK);
  const seen = await paths(page).allTextContents();
  for (let turns = 0; turns < 6; turns++) {
    await press(dialog(page), 'Next: page of paths');
    seen.push(...await paths(page).allTextContents());
  }
  assert.equal(new Set(seen).size, plan.folders[0].changes.length);

  await dialog(page).getByLabel('Only the shared files').check();
  await sees(dialog(page), 'The disk stays as it is');
  assert.doesNotMatch(await dialog(page).innerText(), /restarts/);
  await sees(paths(page), 'app/zone/new');
  await dialog(page).getByLabel('Only the disk').check();
  await sees(dialog(page), 'restarts the box');
  assert.equal(await paths(page).count(), 0);
  await press(dialog(page), 'Revert');
  await jobEnds(page, 'Revert to both');
  await gone(dialog(page));

  await sees(row(page, 'uncovered'), 'A folder is missing');
  await press(page, 'Revert: uncovered');
  await sees(dialog(page), "holds none of the box's folders");
  await inspect(page, 'revert-uncovered', ONE_LOOK);
  await press(dialog(page), 'Revert the disk');
  await jobEnds(page, 'Revert to uncovered');
}

async function branches(page) {
  const subjectsOn = branch => dialog(page).getByRole('region', { name: `Commits on ${branch} of app` }).locator('summary').allTextContents();
  await visit(page, 'Inbox');
  await press(page, 'Commits and other changes');
  await sees(dialog(page), 'only on fix');
  assert.match((await subjectsOn('fix')).join('\n'), /^\w{8} only on fix$/);
  assert.match((await subjectsOn('main')).join('\n'), /^\w{8} on both$/);
  await inspect(page, 'commits', ONE_LOOK);
}

await play({ undo, revert, branches });
