// The parts that tabs are made of.
import { h } from './dom.js';
import { count } from './format.js';
import { failureView } from './messages.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {'good' | 'busy' | 'warn' | 'bad' | 'off'} Tone */

const DIFF_LINE_LIMIT = 2000;
const LINE_KINDS = new Map([['+', '.added'], ['-', '.removed'], ['@', '.hunk']]);

/** @param {string} outline */
export const icon = outline => h('svg.icon', { viewBox: '0 0 24 24', 'aria-hidden': 'true' }, h('path', { d: outline }));

/**
 * @param {string} label @param {() => unknown} action
 * @param {{kind?: 'primary' | 'danger' | 'quiet', of?: string, disabled?: boolean}} [options] "of" names its row
 */
export function button(label, action, { kind, of, disabled } = {}) {
  return h(`button.${kind ?? 'plain'}`, {
    type: 'button',
    'data-key': label,
    'aria-label': of && `${label}: ${of}`,
    // Not "disabled", which would drop the keyboard's focus.
    'aria-disabled': disabled && 'true',
    onclick: () => disabled || action(),
  }, label);
}

/** @param {Tone} tone @param {string} text */
export const dot = (tone, text) => h(`span.state.${tone}`, null, text);

/** @param {string} text @param {Tone} [tone] */
export const tag = (text, tone = 'off') => h(`span.tag.${tone}`, null, text);

/** @param {string} text */
export const code = text => h('code', null, text);

/** @param {string} url @param {string} [text] */
export const outLink = (url, text = url) => h('a', { href: url, target: '_blank', rel: 'noopener noreferrer' }, text);

/** A link that looks like a button. @param {string} label @param {string} href @param {string} [of] names its row */
export const linkButton = (label, href, of) => h('a.button', { href, 'data-key': label, 'aria-label': of && `${label}: ${of}` }, label);

/** @param {...Child} buttons */
export const actions = (...buttons) => h('div.actions', null, ...buttons);

/** @param {{title: string, hint?: string, tools?: Child}} head @param {...Child} body */
export function card({ title, hint, tools }, ...body) {
  return h('section.card', { 'data-key': title, 'aria-label': title },
    h('header', null, h('div', null, h('h2', null, title), hint && h('p.muted', null, hint)), tools && actions(tools)),
    ...body);
}

/** @param {string} key @param {Child} title @param {Child} detail @param {...Child} buttons */
export function row(key, title, detail, ...buttons) {
  return h('li.row', { 'data-key': key },
    h('div.about', null, h('div.title', null, title), detail && h('div.muted', null, detail)),
    actions(...buttons));
}

/** @param {string} title @param {Child} [hint] */
export const empty = (title, hint) => h('div.empty', { 'data-key': 'empty' }, h('strong', null, title), h('p.muted', null, hint));

/** @param {HTMLElement[]} rows @param {string} emptyTitle @param {Child} [emptyHint] */
export const list = (rows, emptyTitle, emptyHint) => (rows.length ? h('ul.rows', null, rows) : empty(emptyTitle, emptyHint));

/** @param {Tone} tone @param {Child} text @param {...Child} buttons */
export const notice = (tone, text, ...buttons) => h(`div.notice.${tone}`, null, h('p', null, text), actions(...buttons));

/** The command's own words. @param {string} message */
export const failure = message => h('pre.failure', { role: 'alert', 'data-key': 'failure' }, message);

export const loading = () => h('div.loading', { 'data-key': 'loading', 'aria-busy': 'true' }, 'Loading…');

/**
 * @template T
 * @param {import('./store.js').Answer<T>} answer @param {(data: T) => Child} view @returns {Child}
 */
export function when({ data, error }, view) {
  if (error) return failureView(error);
  return data === undefined ? loading() : view(data);
}

/** @param {Array<[string, Child] | false | null | undefined>} pairs */
export function facts(pairs) {
  return h('dl.facts', null, pairs.map(pair => pair && h('div', null, h('dt', null, pair[0]), h('dd', null, pair[1]))));
}

/** It stays at its end as it grows. @param {string} text @param {string} label */
export const output = (text, label) => h('div.output', { tabindex: 0, role: 'group', 'aria-label': label }, h('pre', null, text));

/** @param {string} text @param {string} [command] shows all of it */
export function diff(text, command = 'aibox review') {
  const lines = text.replace(/\n$/, '').split('\n');
  const hidden = lines.length - DIFF_LINE_LIMIT;
  return h('div', null,
    hidden > 0 && notice('warn', `The last ${count(hidden, 'line')} are not shown here. See them all with: ${command}`),
    h('pre.diff', null, lines.slice(0, DIFF_LINE_LIMIT).map(line => h(`span${LINE_KINDS.get(line[0]) ?? ''}`, null, `${line}\n`))));
}
