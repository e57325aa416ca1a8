// One workspace, and its work.
import { h } from '../dom.js';
import { ago, clock } from '../format.js';
import { start } from '../jobs.js';
import { button, card, code, empty, facts, notice, when } from '../widgets.js';
import { alone, isTaken, workspaceButtons } from './actions.js';
import { workspaceLines } from './board.js';
import { changesView } from './changes.js';
import { heldDiff, loadDiff } from './diffs.js';
import { fromFact, useWorkspaces } from './words.js';

/** @typedef {import('../types.js').Workspace} Workspace */

/** The boot is a job of its own, so that it shows its progress and can be cancelled. @param {Workspace} workspace */
async function startAndLook({ id, box }) {
  if (await alone(id, () => start('start', { box }))) loadDiff('workspace/diff', id);
}

/** A stopped workspace is started only when the user asks. @param {Workspace} workspace */
function changesCard(workspace) {
  const { id } = workspace;
  const running = workspace.state === 'running';
  const look = () => (running ? loadDiff('workspace/diff', id) : startAndLook(workspace));
  const answer = heldDiff('workspace/diff', id) ?? (running && !isTaken(id) ? loadDiff('workspace/diff', id) : undefined);
  const isLoading = answer && !answer.data && !answer.error;
  return card({
    title: 'Changes',
    hint: answer?.data && `Its commits and its uncommitted work as of ${clock(answer.time)}. Fetch also takes what has been added since.`,
    tools: button(running ? 'Look again' : 'Start it and look', look, { disabled: isLoading || isTaken(id) }),
  }, answer ? changesView([{ label: `workspace ${workspace.name}`, branch: workspace.branch, ...answer }])
    : empty('Not looked into yet', 'Its work is on its own disk, so its box must be running to show it.'));
}

/** @param {Workspace} workspace */
function workspaceView(workspace) {
  const { id, fetched } = workspace;
  const hint = 'What an agent is doing, and its branch, are the guest’s claims.';
  return [
    card({ title: `Workspace ${workspace.name}`, hint, tools: workspaceButtons(workspace) },
      h('div.body', null, workspaceLines(workspace), facts([
        fromFact(workspace),
        ['Box', `${workspace.box}, a ${workspace.locked ? 'locked ' : ''}copy of ${workspace.project}`],
        ['Made', ago(workspace.created)],
        ['Fetched', fetched === null ? 'Never' : [`${ago(fetched)}, to `, code(workspace.branch)]],
        ['To work in it', code(`aibox run -w ${id}`)],
      ]))),
    workspace.state === 'unfinished' ? notice('warn', 'It is still being made, or its making was interrupted.') : changesCard(workspace),
  ];
}

/** @param {string} id */
export function workspacePage(id) {
  return when(useWorkspaces(), all => {
    const workspace = all.find(each => each.id === id);
    return workspace ? workspaceView(workspace) : empty(`There is no workspace ${id}`, 'What you fetched from it stays in your repository.');
  });
}
