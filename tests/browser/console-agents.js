// The scenes of tests/host/web-console-agents.bats, whose agent runs its prompt as a script.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { aibox, dialog, gone, inspect, jobEnds, MARKUP, origin, play, press, row, sees, staysText, visit } from './console-page.js';

const { HOME, PROJECT } = process.env;
const ONE_LOOK = [['dark', 400]];

const json = (...words) => JSON.parse(aibox(...words, '--json'));
const shell = (script, cwd) => execFileSync('bash', ['-ec', script], { cwd, encoding: 'utf8' });
const region = (page, name) => page.getByRole('region', { name });
const starting = (scope, label, role = 'button') => scope.getByRole(role, { name: new RegExp(`^${label}`) });
const input = (page, label) => dialog(page).getByLabel(label, { exact: true });
const chosenFile = page => region(page, 'The chosen file');
const files = page => page.getByRole('list', { name: 'Files' }).getByRole('button');

async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) await input(page, label).fill(value);
}

async function task(page) {
  const prompt = `echo '${MARKUP}' >.envrc\necho second >>tracked\necho '{"type": "text", "part": {"text": "${MARKUP}"}}'\nsleep 600`;
  await sees(page, 'Stopped');
  await page.goto(`${origin}/#/default/tasks`);
  await press(page, 'Start a task');
  assert.equal(await input(page, 'Repository').inputValue(), `${HOME}/share`);
  await fill(page, { Prompt: prompt });
  await press(dialog(page), 'Start');
  await sees(dialog(page).getByRole('alert'), 'is not in a git repository');
  await inspect(page, 'start', ONE_LOOK);
  await fill(page, { Repository: PROJECT });
  await dialog(page).getByRole('button', { name: 'Start' }).dblclick();

  await staysText(page.getByRole('group', { name: 'Progress' }));
  const [{ id }, ...others] = json('tasks', 'list');
  assert.deepEqual(others, []);
  assert.equal(readFileSync(`${HOME}/.local/share/aibox/tasks/${id}/prompt.txt`, 'utf8'), prompt);
  await press(page, `Stop: task ${id}`);
  await press(dialog(page), 'Stop');
  await staysText(chosenFile(page).locator('.diff .added'));
  await sees(region(page, 'Changes'), 'may run without asking: .envrc');
  await press(page, 'Next: file');
  await sees(chosenFile(page).locator('.diff .added[data-after="2"]'), '+second');
  await inspect(page, 'task', ONE_LOOK);

  await page.getByRole('link', { name: 'All agents' }).click();
  await sees(row(page, 'Cancelled'), '1 commit, 2 files');
  await press(page, `Discard: task ${id}`);
  await sees(dialog(page), 'was not fetched, and is lost');
  await press(dialog(page), 'Cancel');
  const fetches = [];
  page.on('request', request => request.url().endsWith('/tasks/fetch') && fetches.push(request));
  await starting(page, 'Fetch: task').dblclick();
  await sees(region(page, `Fetch task ${id}`), 'Read it before you check it out');
  assert.equal(fetches.length, 1);
  await sees(row(page, id), 'Fetched');
  await press(page, `Discard: task ${id}`);
  await sees(dialog(page), `Your branch aibox/task-${id} stays`);
  await press(dialog(page), 'Discard');
  await sees(page, 'No tasks yet');
}

async function startAttempts(page) {
  // The stand-in's arguments are the harness's options.
  const prompt = `[[ $* =~ --model\\ ([a-z]+) ]]; model=\${BASH_REMATCH[1]}; echo $model >who; echo same >both; touch only-$model
[[ $* =~ --answer\\ ([^ ]+) ]]; echo '${MARKUP}' >"\${BASH_REMATCH[1]}"`;
  await visit(page, 'Agents');
  await press(page, 'Start a task');
  await fill(page, { Prompt: 'x'.repeat(70000), Repository: '~/app' });
  await press(dialog(page), 'Start');
  await sees(dialog(page), "Give the repository's full path");
  await fill(page, { Repository: PROJECT.slice(`${HOME}/share/`.length) });
  await press(dialog(page), 'Start');
  await sees(dialog(page), 'aibox task -f FILE');
  for (const summary of await dialog(page).locator('summary').all()) await summary.click();
  await fill(page, {
    Prompt: prompt, Check: `echo '${MARKUP}'; grep -q good who`, From: 'main', Model: 'good, bad, ugly',
    'Time limit': '20m', 'Token limit': '2M', 'Turn limit': '7',
  });
  for (const label of ['claude', 'history and tags', 'uncommitted work', 'A locked box', 'The bare image']) await dialog(page).getByLabel(label).check();
  await press(dialog(page), 'Start');
  await sees(dialog(page), '--attempts 1 is too few');
  await fill(page, { Attempts: '3' });
  await press(dialog(page), 'Start');
  await sees(dialog(page), 'does not go with --from');

  await page.keyboard.press('Escape');
  await press(page, 'Start a task');
  assert.equal(await input(page, 'Prompt').inputValue(), prompt);
  await inspect(page, 'start-all');
  await fill(page, { From: '' });
  await press(dialog(page), 'Start');
  await gone(dialog(page));
}

async function attempts(page) {
  await startAttempts(page);
  const attempt = model => page.locator('.attempt', { hasText: `claude with ${model}` });
  await sees(attempt('good'), 'Guest says: check passed');
  await sees(attempt('bad'), 'Guest says: check failed (1)');
  await sees(attempt('ugly'), 'Guest says: check failed (1)');
  await staysText(attempt('good'));
  const [ugly, bad, good] = json('tasks', 'list');
  assert.deepEqual([good.history, good.dirty, good.locked, good.clean, good.limits], [true, true, true, true, { seconds: 1200, tokens: 2000000, turns: 7 }]);

  await page.getByLabel('On the left').selectOption(good.id);
  await page.getByLabel('On the right').selectOption(ugly.id);
  await sees(files(page).filter({ hasText: 'only-ugly' }), 'untouched');
  await sees(files(page).filter({ hasText: /^both/ }), 'Same in both');
  await files(page).filter({ hasText: 'who' }).click();
  await sees(chosenFile(page), '+ugly');
  assert.deepEqual(await chosenFile(page).locator('.diff .added').allTextContents(), ['+good\n', '+ugly\n']);
  await inspect(page, 'attempts');

  // The comparison is named after the first attempt, and outlives it.
  await press(page, `Discard: task ${good.id}`);
  await press(dialog(page), 'Discard');
  await gone(attempt('good'));
  await page.reload();
  await starting(attempt('bad'), 'Open', 'link').click();
  await staysText(page.getByRole('group', { name: 'The check’s output' }));
  await press(page, `Continue: task ${bad.id}`);
  await fill(page, { Prompt: 'echo good >who\ntouch later' });
  await dialog(page).locator('summary').click();
  await fill(page, { 'Time limit': 'soon' });
  await press(dialog(page), 'Continue');
  await sees(dialog(page), '--timeout takes a time');
  await inspect(page, 'continue');
  await fill(page, { 'Time limit': '' });
  await press(dialog(page), 'Continue');
  await sees(page, 'Guest says: check passed');
  await files(page).filter({ hasText: 'later' }).waitFor();
  await inspect(page, 'continued');
  await page.getByRole('link', { name: 'All agents' }).click();
  await sees(row(page, ugly.id), 'Attempt 2 of 2');
  await inspect(page, 'board-attempts');
  await press(page, 'Start a task');
  assert.equal(await input(page, 'Prompt').inputValue(), '');
}

async function large(page) {
  const filter = text => page.getByLabel('Filter the files').fill(text);
  let asked = 0;
  page.on('request', request => { asked += request.url().includes('/tasks/diff'); });
  await visit(page, 'Agents');
  await starting(page, 'Open: task', 'link').click();
  await sees(page, 'over 8 MiB, so the lines of 1 file');
  await sees(chosenFile(page), 'new file mode 120000');
  await sees(chosenFile(page), 'Risky: link');
  assert.equal(await files(page).count(), 100);
  await inspect(page, 'large');
  await press(page, 'Next: page of files');
  await sees(page, '101 to 200 of 3,008');
  await sees(chosenFile(page), '+file 0097');

  await filter('z-last');
  await sees(chosenFile(page), '+late');
  await filter('huge');
  await sees(chosenFile(page), 'This file is over 1 MiB');
  await filter('binary');
  await sees(chosenFile(page), 'Binary files');
  await filter('evil');
  await sees(chosenFile(page).getByRole('heading'), 'evil\\u{a}\\u{202e}name');
  assert.deepEqual(await chosenFile(page).locator('.diff .added').allTextContents(), ['+++ b/forged\n', '+a\\u{200b}b\n']);
  await filter('same');
  await sees(chosenFile(page), '+first');
  await press(page, 'Next: file');
  await sees(chosenFile(page), '+second');
  await filter('no such file');
  await sees(page, '0 of 3,008 files');

  await filter('long');
  await sees(page, 'goes on for 2 more pages');
  await press(page, 'Read on');
  await press(page, 'Read on');
  await sees(chosenFile(page), 'hidden-at-the-end');
  assert.equal(await starting(page, 'Read on').count(), 0);

  // A job's end makes every answer stale, which must neither load the diff again nor lose the place in it.
  await starting(page, 'Fetch: task').click();
  await sees(page, 'Fetched to');
  await sees(chosenFile(page), 'hidden-at-the-end');
  assert.equal(asked, 1);
}

async function workspace(page) {
  const fix = json('workspace', 'list').find(each => each.name === 'fix');
  const clone = `${HOME}/.local/share/aibox/boxes/${fix.box}/home/clone`;
  const stateOfFix = () => json('workspace', 'list').find(each => each.id === fix.id).state;
  async function askToRemove(name) {
    await press(page, `Remove: workspace ${name}`);
    await press(dialog(page), 'Remove');
  }
  await visit(page, 'Agents');
  await askToRemove('idle');
  await gone(row(page, 'idle'));
  await askToRemove('fix');
  await sees(dialog(page), 'was not looked into');
  await press(dialog(page), 'Cancel');

  await starting(page, 'Open: workspace fix', 'link').click();
  await sees(page, 'Not looked into yet');
  assert.equal(stateOfFix(), 'stopped');
  await press(page, 'Start it and look');
  await files(page).filter({ hasText: 'new' }).click();
  await staysText(chosenFile(page));
  await page.getByText('2 commits').click();
  await staysText(page.locator('.paths'));
  await inspect(page, 'workspace');
  await press(page, 'Fetch: workspace fix');
  await sees(region(page, /^Fetch workspace/), '.envrc (');

  shell('echo mine >mine; git add mine; git commit -qm mine', PROJECT);
  await press(page, 'Sync: workspace fix');
  await fill(page, { From: 'no-such-branch' });
  await press(dialog(page), 'Sync');
  await sees(dialog(page).getByRole('alert'), 'no-such-branch');
  await fill(page, { From: '' });
  await press(dialog(page), 'Sync');
  await sees(region(page, /^Sync workspace/), 'has all of main');
  assert.equal(readFileSync(`${clone}/mine`, 'utf8'), 'mine\n');

  // The guest names a worktree with the words that end aibox's question, to cut the warning short.
  shell(`git worktree add -q --detach '../a No: there is no terminal to ask on'; git -C ../a\\ No* commit -q --allow-empty -m x; echo more >more`, clone);
  await press(page, 'Look again');
  await files(page).filter({ hasText: 'more' }).waitFor();
  await askToRemove('fix');
  await sees(dialog(page), "Only workspace 'fix' has this work");
  await sees(dialog(page), 'with its work and its conversations?');
  await inspect(page, 'remove');
  assert.equal(stateOfFix(), 'running');
  await press(dialog(page), 'Go ahead');
  await sees(page, 'No workspaces');
}

// An agent in a box needs a VM, so this scene adds some to what "aibox ps" says.
async function board(page) {
  const since = Date.now() / 1000 - 300;
  const agent = { kind: 'box', name: 'other', id: null, box: 'other', project: 'other', harness: 'codex', since, tokens: null, folder: PROJECT, title: null };
  const listed = json('ps');
  const fix = listed.find(each => each.kind === 'workspace');
  await visit(page, 'Agents');
  await sees(page, 'No agent is running');
  await sees(row(page, 'echo never'), 'Failed');
  await page.route('**/api/ps?*', route => route.fulfill({ json: [
    { ...agent, state: 'waiting', branch: MARKUP },
    { ...agent, state: 'working', branch: `main\u202e${'x'.repeat(190)}`, tokens: 1200, tokens_shared: true },
    { ...fix, harness: 'claude', state: 'finished', since, tokens: 481200 },
    { ...fix, harness: 'opencode', state: 'waiting', since, tokens: null },
    ...listed.filter(each => each !== fix),
  ] }));
  await staysText(row(page, 'Waiting for you · 5 min').first());
  await sees(row(page, 'main\\u{202e}x'), 'At most 1,200 tokens');
  await sees(region(page, 'Workspaces').locator('.agent', { hasText: 'Finished · 5 min ago' }), '481,200 tokens');
  assert.deepEqual(await page.locator('.summary strong').allTextContents(), ['2', '1', '1']);
  await inspect(page, 'board');

  await page.route('**/api/ps?*', route => route.fulfill({ json: [{ ...fix, state: 'stopped' }] }));
  await sees(row(page, 'aibox/fix'), 'No agent running');
  await page.route('**/api/ps?*', route => route.fulfill({ status: 409, json: { error: 'ps has failed' } }));
  await sees(page, 'ps has failed');
  await sees(row(page, 'aibox/fix'), /^Running$/);
  assert.equal(await page.getByText('Waiting for you').count(), 0);

  await starting(page, 'Open: task', 'link').click();
  await sees(page.getByRole('alert'), 'did not start');
  assert.equal(await starting(page, '(Continue|Fetch)').count(), 0);
  for (const [kind, words] of [['task', 'no task'], ['attempts', 'no task'], ['workspace', 'no workspace']]) {
    await page.goto(`${origin}/#/default/agents/${kind}/0123abcd`);
    await sees(page, `${words} 0123abcd`);
  }
}

async function faults(page) {
  await visit(page, 'Agents');
  await sees(page, 'Refused by the host’s checks');
  await starting(page, 'Discard: task').click();
  await sees(dialog(page), 'Only its disk has it, so it is lost');
  await press(dialog(page), 'Cancel');
  await starting(page, 'Open: task', 'link').click();
  await sees(page.getByRole('alert'), 'the result was refused');
  await starting(page, 'Salvage and fetch').click();
  await jobEnds(page, 'Fetch task', 'Failed');

  rmSync(`${HOME}/forged`);
  await page.route('**/api/tasks/diff?*', route => route.abort(), { times: 1 });
  await starting(page, 'Salvage and fetch').click();
  await press(page, 'Try again');
  await sees(chosenFile(page), '+kept');
  await sees(page, 'Fetched to');

  const [real] = json('tasks', 'list');
  const many = Array.from({ length: 30 }, (_, index) => ({ ...real, id: String(10000000 + index), state: index === 29 ? 'running' : 'finished' }));
  await page.route('**/api/tasks/all?*', route => route.fulfill({ json: many }));
  await page.getByRole('link', { name: 'All agents' }).click();
  await sees(page, 'And 4 older tasks');
  await sees(row(page, '10000029'), 'Working');
  await press(page, 'Show more');
  await row(page, '10000028').waitFor();
}

async function result(page) {
  const [{ id, branch }] = json('tasks', 'list');
  const claims = () => page.locator('.claim').allTextContents();
  async function discardSays(words) {
    await press(page, `Discard: task ${id}`);
    await sees(dialog(page), words);
    await press(dialog(page), 'Cancel');
  }
  await visit(page, 'Agents');
  await sees(row(page, id), /^Fetched$/);
  await sees(row(page, id), '12 blocked hosts');
  assert.equal(await starting(page, 'Fetch').count(), 0);
  shell(`git branch -D ${branch}`, PROJECT);
  await discardSays('Its branch is gone from your repository, so its work is lost');
  await sees(row(page, id), 'Its branch is gone');
  await inspect(page, 'branch-gone', ONE_LOOK);

  for (const kind of ['attempts', 'task']) {
    await page.goto(`${origin}/#/default/agents/${kind}/${id}`);
    await region(page, kind === 'task' ? `Task ${id}` : 'Attempts').getByText('And 2 more').click();
    await sees(page, 'host11.example:443');
    assert.deepEqual((await claims()).map(text => text.trim()), ['no credit', 'All done']);
    await inspect(page, `result-${kind}`, ONE_LOOK);
  }

  await press(page, `Fetch: task ${id}`);
  await gone(starting(page, 'Fetch: task'));
  shell(`git merge -q ${branch}; git branch -d ${branch}`, PROJECT);
  await sees(page, 'Fetched, now on another branch');
  await discardSays('Its commits stay in your repository');
}

async function away(page) {
  await visit(page, 'Agents');
  await press(page, 'Start a task');
  await dialog(page).getByText('Where it runs').click();
  await fill(page, {
    Prompt: `echo second >>tracked; echo '{"type": "text", "part": {"text": "begun"}}'; sleep 100`,
    Repository: PROJECT, Machine: 'far; true',
  });
  await press(dialog(page), 'Start');
  await sees(dialog(page), '--on takes a host as ssh does');
  await fill(page, { Machine: 'far' });
  await inspect(page, 'start-away', ONE_LOOK);
  await press(dialog(page), 'Start');
  await gone(dialog(page));
  const [{ id }] = json('tasks', 'list');
  await page.goto(`${origin}/#/default/tasks`);
  await sees(row(page, id), 'from default on far');
  await row(page, id).getByRole('link').first().click();
  await sees(page.getByRole('group', { name: 'Progress' }), 'begun');
  await press(page, `Stop: task ${id}`);
  await press(dialog(page), 'Stop');
  await sees(chosenFile(page).locator('.diff .added'), '+second');
  assert.equal(await starting(page, 'Continue').count(), 0);
  await inspect(page, 'away', ONE_LOOK);
  await press(page, `Fetch: task ${id}`);
  await sees(region(page, `Fetch task ${id}`), 'Read it before you check it out');
}

await play({ task, away, attempts, large, workspace, board, faults, result });
