// The scenes for work that leaves a box: tests/host/web-console-{pushes,tasks}.bats.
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

async function tasks(page) {
  const click = label => page.getByRole('button', { name: `${label}: task` }).click();
  await visit(page, 'Tasks');
  await click('Follow');
  await staysText(dialog(page).getByRole('group', { name: 'Progress' }));
  await press(dialog(page), 'Close');
  await click('Stop');
  await press(dialog(page), 'Stop');
  await sees(row(page, 'Cancelled'), '1 commit, 1 file');
  await inspect(page, 'tasks');
  await click('Fetch');
  await jobEnds(page, 'Fetch task');
  await click('Result');
  await sees(dialog(page), 'aibox/task-');
  await sees(dialog(page), 'risky files: .envrc');
  await inspect(page, 'task');
  await press(dialog(page), 'Close');
  await click('Discard');
  await press(dialog(page), 'Discard');
  await sees(page, 'No tasks yet');
}

await play({ pushes, tasks });
