// One file's patch, a page at a time. All of it is on some page: a guest could hide anything in what was left out.
import { h } from '../dom.js';

/** @typedef {{kind: string, text: string, before?: number, after?: number}} Row */

const ROWS_A_PAGE = 1000;
// A longer line goes on in the next row, which bounds the size of a page.
const ROW_LENGTH = 400;
const KINDS = new Map([['+', 'added'], ['-', 'removed'], [' ', 'same']]);
// These say nothing new. Other modes stay, since they show a symlink or a program.
const REPEATED = /^(diff --git |--- |\+\+\+ |index \S+( 100644)?$)/;

/** @param {string} patch @returns {Generator<Row>} */
function* linesOf(patch) {
  let [before, after, inHunk] = [0, 0, false];
  for (let at = 0, end; at < patch.length; at = end + 1) {
    end = patch.indexOf('\n', at);
    if (end < 0) end = patch.length;
    const text = patch.slice(at, end);
    const kind = inHunk && KINDS.get(text[0]);
    if (kind) {
      yield { kind, text, before: kind === 'added' ? undefined : before++, after: kind === 'removed' ? undefined : after++ };
      continue;
    }
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
    else if (text.startsWith('diff --git ')) inHunk = false;
    if (!REPEATED.test(text)) yield { kind: hunk ? 'hunk' : 'about', text };
  }
}

/** @param {string} patch @param {(row: Row, index: number) => void} [take] @returns {number} how many rows it has */
function eachRow(patch, take) {
  let total = 0;
  for (const line of linesOf(patch)) {
    for (let at = 0, end; at < line.text.length; at = end, total++) {
      end = at + ROW_LENGTH;
      // A character of two code units stays whole.
      if ((line.text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      take?.({ ...at ? { kind: `${line.kind}.continued` } : line, text: line.text.slice(at, end) }, total);
    }
  }
  return total;
}

/** @param {string} patch */
export const pageCount = patch => Math.ceil(eachRow(patch) / ROWS_A_PAGE);

/** The numbers are attributes, so that copied text lacks them. @param {string} patch @param {number} page from 0 */
export function patchView(patch, page) {
  /** @type {HTMLElement[]} */
  const rows = [];
  eachRow(patch, ({ kind, text, before, after }, index) => {
    if (Math.floor(index / ROWS_A_PAGE) === page) rows.push(h(`span.${kind}`, { 'data-before': before, 'data-after': after }, `${text}\n`));
  });
  return h('pre.diff.numbered', null, rows);
}
