// Previous and Next, for what is too long to show at once.
import { h } from './dom.js';
import { capital, grouped } from './format.js';
import { button } from './widgets.js';

/** @param {string} noun @param {number} at from 0 @param {number} total @param {(to: number) => void} go @param {string} [words] */
export function pager(noun, at, total, go, words = `${capital(noun)} ${grouped(at + 1)} of ${grouped(total)}`) {
  return total > 1 && h('div.actions.pager', { 'data-key': noun },
    button('Previous', () => go(at - 1), { kind: 'quiet', of: noun, disabled: at === 0 }),
    h('span.muted', null, words),
    button('Next', () => go(at + 1), { kind: 'quiet', of: noun, disabled: at === total - 1 }));
}
