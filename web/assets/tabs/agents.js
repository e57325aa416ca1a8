// The board, and the pages that it leads to. Their parts are in ../agents.
import { addressed } from '../api.js';
import { reportView } from '../agents/actions.js';
import { attemptsPage } from '../agents/attempts.js';
import { board } from '../agents/board.js';
import { taskPage } from '../agents/task.js';
import { address } from '../agents/words.js';
import { workspacePage } from '../agents/workspace.js';
import { h } from '../dom.js';

const PAGES = new Map([['task', taskPage], ['attempts', attemptsPage], ['workspace', workspacePage]]);

export function agents() {
  const { page, id } = addressed();
  const view = PAGES.get(page);
  return [view && h('p', null, h('a', { href: address() }, '← All agents')), reportView(), view ? view(id) : board()];
}
