// Numbers, times and settings, in words.

/** @type {Record<string, [string, string]>} */
export const MODES = {
  allowlist: ['Allow list', 'Only the hosts that the rules name.'],
  ask: ['Ask', 'The hosts that the rules name, and any other that you let through when asked.'],
  open: ['Open', 'The whole internet, but not your own network.'],
  none: ['None', 'No host at all, whatever the rules say.'],
};

export const now = () => Date.now() / 1000;

/** Not toLocaleString, whose first call loads the locale's tables and holds up the page. @param {number} whole */
export const grouped = whole => String(whole).replace(/\B(?=(\d{3})+$)/g, ',');

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;

/** @param {number} bytes */
export function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${units[power]}`;
}

/** @param {number} seconds */
export function span(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

/** @param {number} time */
export const ago = time => (now() - time < 60 ? 'just now' : `${span(now() - time)} ago`);

/** @param {number} time */
export const clock = time => new Date(time * 1000).toLocaleTimeString([], { hourCycle: 'h23' });

/** @param {number} end */
export function countdown(end) {
  const left = Math.max(0, Math.round(end - now()));
  if (left >= 172800) return span(left);
  const parts = [left / 60 % 60, left % 60].map(part => String(Math.floor(part)).padStart(2, '0'));
  return `${Math.floor(left / 3600)}:${parts.join(':')}`;
}

/** @param {string} text */
export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);
