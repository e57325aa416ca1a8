// What waits for a decision. The frame and the overview count it, and the inbox lists it.
import { now } from './format.js';
import { redraw, state, use, useStatus } from './store.js';

/** @typedef {import('./types.js').Blocked} Blocked */

const RECENT_SECONDS = 24 * 3600;
export const HOST_LIMIT = 50;

/** @param {Blocked} blocked */
export const place = blocked => `${blocked.host}:${blocked.port}`;
export const useLog = () => use('net/log', 4, { blocked: true, last: '1' });
/** What `aibox inbox` lists, for all boxes. */
export const useItems = () => use('inbox', 3, { box: undefined });
const ignoredKey = () => `ignored ${state.box}`;
export const ignoredHosts = () => localStorage.getItem(ignoredKey())?.split(' ').filter(Boolean) ?? [];

/** @param {string[]} places */
export function setIgnored(places) {
  localStorage.setItem(ignoredKey(), places.join(' '));
  redraw();
}

/**
 * The refusal as it would be now, or null if the host is allowed by now. Only the proxy decides. The rules just spare
 * us asking it about hosts that none of them mentions.
 * @param {Blocked} blocked @param {import('./types.js').Policy} policy @returns {Blocked | null}
 */
function refusalNow(blocked, policy) {
  const mentioned = policy.rules.flatMap(rule => [rule.rule, ...rule.hosts])
    .some(pattern => blocked.host.endsWith(pattern.replace(/^\*|:\d+$/g, '')));
  const modeChanged = (blocked.reason === 'network-none') !== (policy.network === 'none');
  if (policy.network !== 'open' && !mentioned && !modeChanged) return blocked;
  const { data, error } = use('net/check', 60, { target: place(blocked) });
  if (error) return blocked;
  // A host that "failed" has passed the rules, and its name does not resolve. No answer of the user's would help.
  return !data || data.allowed || data.reason === 'failed' ? null : { ...blocked, reason: data.reason, command: data.command };
}

// In the order of their first refusal, so that a guest cannot move a row under the pointer.
export function waitingHosts() {
  const refusals = useLog().data?.blocked ?? [];
  const policy = refusals.length ? use('net/list', 15).data : undefined;
  const ignored = new Set(ignoredHosts());
  const latest = new Map();
  for (const blocked of refusals) {
    if (now() - blocked.last < RECENT_SECONDS && !(latest.get(place(blocked))?.last > blocked.last)) latest.set(place(blocked), blocked);
  }
  /** @type {Blocked[]} */
  const waiting = [];
  for (const [key, blocked] of latest) {
    const refusal = policy && waiting.length < HOST_LIMIT && !ignored.has(key) && refusalNow(blocked, policy);
    if (refusal) waiting.push(refusal);
  }
  return waiting;
}

export function inboxCount() {
  return waitingHosts().length + (useStatus().data?.guard.risky ?? 0) + (useItems().data?.length ?? 0);
}
