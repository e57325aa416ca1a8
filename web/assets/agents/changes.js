// A diff, or two side by side, file by file. Every name and line is a guest's, and there may be very many.
import { constant, h } from '../dom.js';
import { capital, count, grouped } from '../format.js';
import { pager } from '../pager.js';
import { redraw } from '../store.js';
import { actions, button, code, empty, failure, loading, notice, tag } from '../widgets.js';
import { pageCount, patchView } from './patch.js';
import { lineCounts, name, riskNotice } from './words.js';

/** @typedef {import('../types.js').ChangedFile} ChangedFile */
/** @typedef {import('../types.js').Diff} Diff */
/** @typedef {{label: string, branch: string, diff: Diff}} Side */
/** @typedef {{key: string, path: string, risky: boolean, versions: (ChangedFile | undefined)[]}} Entry a file, as each side has it */

const FILES_A_PAGE = 100;
/** @type {Record<string, import('../widgets.js').Tone>} */
const CHANGE_TONES = { added: 'good', deleted: 'bad', modified: 'off' };

/** Where the user is in the diffs that are shown. */
const reader = {
  serial: 0,
  address: '',
  /** @type {Diff[]} */
  diffs: [],
  /** @type {Entry[]} */
  entries: [],
  /** @type {Entry[]} */
  matches: [],
  filter: '',
  index: 0,
  page: 0,
  /** For each side, of the chosen file. @type {number[]} */
  pageCounts: [],
};

/** Risky files come first. @param {Diff[]} diffs */
function entriesOf(diffs) {
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  diffs.forEach((diff, side) => {
    /** @type {Map<string, number>} */
    const seen = new Map();
    for (const file of diff.files) {
      // Two names that are not UTF-8 can come out the same, and neither may hide the other.
      seen.set(file.path, (seen.get(file.path) ?? 0) + 1);
      const key = `${seen.get(file.path)} ${file.path}`;
      const entry = entries.get(key) ?? { key, path: file.path, risky: false, versions: diffs.map(() => undefined) };
      entry.versions[side] = file;
      entry.risky ||= file.risky !== null;
      entries.set(key, entry);
    }
  });
  return [...entries.values()].sort((a, b) => Number(b.risky) - Number(a.risky) || Number(a.path > b.path) - Number(a.path < b.path));
}

/** @param {number} index among the matches */
function choose(index) {
  const pageCounts = reader.matches[index]?.versions.map(file => pageCount(file?.patch ?? '')) ?? [];
  Object.assign(reader, { index, page: 0, pageCounts });
  redraw();
}

/** The chosen file stays chosen if it can. @param {string} filter */
function narrow(filter) {
  const chosen = reader.matches[reader.index]?.key;
  const wanted = filter.toLowerCase();
  Object.assign(reader, { filter, matches: reader.entries.filter(entry => entry.path.toLowerCase().includes(wanted)) });
  choose(Math.max(0, reader.matches.findIndex(entry => entry.key === chosen)));
}

/** @param {Diff[]} diffs */
function open(diffs) {
  if (diffs.length === reader.diffs.length && diffs.every((diff, side) => diff === reader.diffs[side])) return;
  if (reader.address !== location.hash) Object.assign(reader, { address: location.hash, filter: '', matches: [] });
  Object.assign(reader, { serial: reader.serial + 1, diffs, entries: entriesOf(diffs) });
  narrow(reader.filter);
}

/** @param {Side} side @param {boolean} labelled */
function overview({ label, branch, diff }, labelled) {
  const { commits, commit_count: total, files } = diff;
  const left = files.filter(file => file.patch === null).length;
  return h('div.part', null,
    labelled && h('h3', null, label),
    h('p', null, `${count(files.length, 'file')} `, lineCounts(diff)),
    riskNotice(diff.risky),
    diff.cut && notice('bad', [`A file is over 1 MiB or the diff is over 8 MiB, so the lines of ${count(left, 'file')} are not shown. To read them, fetch it and run `,
      code(`git diff ${diff.base.slice(0, 12)} ${branch}`)]),
    h('details', null, h('summary', null, count(total, 'commit')),
      h('ul.paths', null, commits.map(({ id, subject }) => h('li', null, tag(id.slice(0, 8)), h('span', null, subject)))),
      total > commits.length && h('p.muted', null, `And ${count(total - commits.length, 'older commit')}.`)));
}

/** @param {ChangedFile | undefined} file */
const sizeOf = file => (file ? lineCounts(file) ?? 'binary' : 'untouched');

/** @param {Entry} entry @param {number} index */
function fileButton({ key, path, risky, versions }, index) {
  const [first, second] = versions;
  return h('li', { 'data-key': key }, h('button', { type: 'button', 'aria-current': index === reader.index && 'true', onclick: () => choose(index) },
    h('span.path', null, name(path), ' ', risky && tag('Risky', 'warn'), ' ',
      versions.some(file => file?.patch === null) && tag('Not shown', 'bad'), first?.patch && first.patch === second?.patch && tag('Same in both')),
    versions.map(file => h('span.size', null, sizeOf(file)))));
}

/** Scrolls the list, and not the page. @param {number} index */
function chooseAndReveal(index) {
  choose(index);
  requestAnimationFrame(() => {
    const chosen = /** @type {HTMLElement | null} */ (document.querySelector('.files [aria-current]'));
    const list = chosen?.closest('ul');
    if (chosen && list) list.scrollTop = chosen.offsetTop - (list.clientHeight - chosen.clientHeight) / 2;
  });
}

function fileList() {
  const { matches, entries, index } = reader;
  const page = Math.floor(index / FILES_A_PAGE);
  const first = page * FILES_A_PAGE;
  const shown = matches.slice(first, first + FILES_A_PAGE);
  /** @param {Event} event */
  const oninput = event => narrow(/** @type {HTMLInputElement} */ (event.target).value);
  return h('div.part', { 'data-key': 'files' },
    h('div.lead', null,
      h('div.field', null, h('input', { type: 'search', 'aria-label': 'Filter the files', placeholder: 'Filter the files', value: reader.filter, oninput })),
      matches.length < entries.length && h('span.muted', null, `${grouped(matches.length)} of ${count(entries.length, 'file')}`),
      pager('page of files', page, Math.ceil(matches.length / FILES_A_PAGE), to => chooseAndReveal(to * FILES_A_PAGE),
        `${grouped(first + 1)} to ${grouped(first + shown.length)} of ${grouped(matches.length)}`)),
    shown.length > 0 && h('ul.files', { 'aria-label': 'Files' }, shown.map((entry, at) => fileButton(entry, first + at))));
}

/** @param {ChangedFile | undefined} file @param {number} side */
function versionView(file, side) {
  if (!file) return h('p.muted', null, 'It does not touch this file.');
  if (file.patch === null) return notice('bad', 'This file is over 1 MiB or past the first 8 MiB of the diff, so its lines are not shown.');
  return reader.page < reader.pageCounts[side] ? patchView(file.patch, reader.page) : h('p.muted', null, 'It ends on an earlier page.');
}

/** @param {Side[]} sides @param {boolean} labelled */
function fileView(sides, labelled) {
  const { serial, matches, index, page, pageCounts } = reader;
  const { key, path, versions } = matches[index];
  /** @param {number} to */
  const turn = to => {
    reader.page = to;
    redraw();
    document.querySelector('.file')?.scrollIntoView();
  };
  const pages = Math.max(...pageCounts);
  return h('section.part.file', { 'data-key': 'file', 'aria-label': 'The chosen file' },
    h('div.lead', null, h('h3', null, name(path)), pager('page', page, pages, turn), pager('file', index, matches.length, chooseAndReveal)),
    constant([serial, sides.map(side => side.label), page, key].join(' '), () => h('div.sides', null, versions.map((file, side) => h('div.part', null,
      actions(labelled && h('strong', null, sides[side].label), file?.change && tag(capital(file.change), CHANGE_TONES[file.change]),
        file?.risky && tag(`Risky: ${file.risky}`, 'warn'), file && sizeOf(file)),
      versionView(file, side))))),
    page < pages - 1 && notice('warn', `This file goes on for ${count(pages - page - 1, 'more page')}.`, button('Read on', () => turn(page + 1))));
}

/** @param {Array<import('./diffs.js').Held & {label: string, branch: string}>} answers @param {boolean} [labelled] */
export function changesView(answers, labelled = false) {
  const failed = answers.find(answer => answer.error);
  if (failed) return h('div.body', { 'data-key': 'failed' }, failure(failed.error ?? ''), actions(button('Try again', failed.retry)));
  const sides = answers.flatMap(({ label, branch, data }) => (data ? { label, branch, diff: data } : []));
  if (sides.length < answers.length) return loading();
  if (sides.every(side => side.diff.commit_count === 0)) return empty('No changes', 'It has nothing that your repository lacks.');
  open(sides.map(side => side.diff));
  return h('div.body', { 'data-key': 'changes' },
    constant([reader.serial, sides.map(side => side.label)].join(' '), () => h('div.sides', null, sides.map(side => overview(side, labelled)))),
    reader.entries.length > 0 && fileList(),
    reader.matches.length > 0 && fileView(sides, labelled));
}
