// What a job is called, in the words that the page uses for the same things.
import { MODES } from './format.js';
import { known } from './store.js';

/** @typedef {import('./api.js').Fields} Fields */
/** @typedef {Record<string, string>} Texts */

const TITLE_LIMIT = 120;

/** The targets of an update that are no harness. @type {Texts} */
export const TARGET_NAMES = { all: 'everything', scripts: 'aibox', os: 'Debian packages', kernel: 'Linux kernel' };

/** @param {string} id */
const workspace = id => known('workspace/list').find(each => each.id === id)?.name ?? id;

/** @param {string} id @param {string} otherwise */
function waiting(id, otherwise) {
  const item = known('inbox').find(each => each.id === id);
  return item?.push ? `push of ${item.push.branches.map(branch => branch.name).join(', ')}` : item?.title ?? otherwise;
}

/** @type {Record<string, string | ((fields: Texts) => string)>} */
const TITLES = {
  'box/create': 'Make box $name', start: 'Start $box', restart: 'Restart $box',
  shutdown: ({ box, force }) => (force ? `Cut the power of ${box}` : `Shut down ${box}`),
  'tunnel/restart': 'Restart the tunnel', vscode: 'Open VS Code',
  'review/accept': 'Accept a change', 'review/restore': 'Restore a file',
  'service/add': 'Add service $name', 'service/edit': 'Change service $name', 'service/remove': 'Remove service $name',
  'service/restart': 'Restart $name', 'lan/on': 'Put $name on the LAN', 'lan/off': 'Take $name off the LAN',
  'snapshot/create': 'Save snapshot $name', 'snapshot/revert': 'Revert to $name', 'snapshot/delete': 'Delete snapshot $name', undo: 'Undo run $run',
  'net/allow': 'Allow $rule', 'net/remove': 'Remove $rule',
  'net/mode': ({ mode }) => `Set the network to “${MODES[mode]?.[0] ?? mode}”`,
  'inbox/approve': ({ id }) => `Approve ${waiting(id, 'a request')}`, 'inbox/reject': ({ id }) => `Reject ${waiting(id, 'a request')}`,
  'git/approve': ({ id }) => `Approve ${waiting(id, 'a push')}`, 'git/reject': ({ id }) => `Reject ${waiting(id, 'a push')}`,
  'tasks/start': 'Start a task', 'tasks/continue': 'Continue task $id',
  'tasks/fetch': 'Fetch task $id', 'tasks/cancel': 'Stop task $id', 'tasks/discard': 'Discard task $id',
  'workspace/fetch': ({ id }) => `Fetch workspace ${workspace(id)}`,
  'workspace/sync': ({ id }) => `Sync workspace ${workspace(id)}`,
  'workspace/remove': ({ id }) => `Remove workspace ${workspace(id)}`,
  'update/check': 'Check for updates', update: ({ target }) => `Update ${TARGET_NAMES[target] ?? target}`,
  setup: ({ box, step }) => (step ? known('setup/status').find(each => each.step === step)?.title ?? `Install ${step}` : `Set up ${box}`),
  'hide/add': 'Hide $name', 'hide/remove': 'Stop hiding $name', 'disk/prune': 'Free space',
  'key/set': 'Save the $provider key', 'key/remove': 'Remove the $provider key',
};

/** The server keeps it with the job, since the name behind an ID may be gone later. @param {string} route @param {Fields} fields */
export function titleFor(route, fields) {
  const texts = /** @type {Texts} */ (fields);
  const form = TITLES[route] ?? (route.startsWith('config/') ? 'Change a setting of $box' : route);
  const title = texts.title ?? (typeof form === 'function' ? form(texts) : form.replace(/\$(\w+)/g, (_, name) => texts[name] ?? ''));
  return [...title.replace(/[\p{Cc}\p{Cs}]/gu, ' ').trim()].slice(0, TITLE_LIMIT).join('');
}

/** @param {import('./types.js').Job} job */
export const titleOf = job => titleFor(job.route, { ...job.fields, box: job.box ?? undefined });
