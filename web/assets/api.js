// The token, calls to the CGI, and the stream that tells the server that a tab is open.

/** @typedef {Record<string, string | string[] | boolean | undefined>} Fields */
/** @typedef {{answer: any, warnings: string[]}} Reply */

const RECONNECT_TRIES = 3;
const SIBLING_WAIT_MS = 1500;
const WARNED_TYPE = 'application/vnd.aibox+json';

// Only pages of this very origin, port included, can join it.
const siblings = new BroadcastChannel('aibox');
let token = '';

class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} [options] @param {string} [bearer] */
async function send(path, options, bearer = token) {
  const headers = { Authorization: `Bearer ${bearer}`, 'Content-Type': 'application/json', Accept: WARNED_TYPE };
  const response = await fetch(`/cgi-bin/api/${path}`, { ...options, headers, credentials: 'omit' }).catch(() => {
    throw new Refusal(0, 'The console does not answer. Start it again: aibox web');
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: `The console answered with status ${response.status}.` }));
  throw new Refusal(response.status, answer.error.trim());
}

/** @param {Fields} fields */
function given(fields) {
  return Object.entries(fields).filter(([, value]) => value);
}

/** The server wraps what a command printed, and not an answer of its own. @param {Response} response @returns {Promise<Reply>} */
async function read(response) {
  const body = await response.json();
  return response.headers.get('Content-Type') === WARNED_TYPE ? body : { answer: body, warnings: [] };
}

/** @param {string} route @param {Fields} [fields] */
export async function get(route, fields = {}) {
  const query = given(fields).map(([name, value]) => (value === true ? name : `${name}=${encodeURIComponent(String(value))}`));
  return read(await send(`${route}?${query.join('&')}`));
}

/** @param {string} route @param {Fields} fields */
export async function post(route, fields) {
  return read(await send(route, { method: 'POST', body: JSON.stringify(Object.fromEntries(given(fields))) }));
}

/** @param {string} late */
function startOverWith(late) {
  sessionStorage.setItem('token', late);
  location.reload();
}

/** A busy tab may answer after the wait. @returns {Promise<string>} */
function askSiblings() {
  return new Promise(resolve => {
    /** @type {(token: string) => void} */
    let take = resolve;
    siblings.onmessage = ({ data }) => data.token && take(data.token);
    siblings.postMessage({ wanted: true });
    setTimeout(() => {
      take = startOverWith;
      resolve('');
    }, SIBLING_WAIT_MS);
  });
}

/** @param {string} code @returns {Promise<string>} */
async function exchange(code) {
  return (await (await send('login', { method: 'POST' }, code)).json()).token;
}

/** The box, the tab and the tab's page that the address names. */
export function addressed() {
  const [, box, tab, page, id] = /^#\/([a-z0-9][a-z0-9-]*)\/(\w*)(?:\/(\w+)\/(\w+))?/.exec(location.hash) ?? [];
  return { box, tab, page, id };
}

/** @returns {Promise<{session: import('./types.js').Session, box: string, status: Promise<Reply>}>} */
async function logIn() {
  const [, kind, secret] = /^#(token|code)=(\w*)/.exec(location.hash) ?? [];
  if (kind) history.replaceState(null, '', '/');
  const sources = [
    () => (kind === 'code' ? exchange(secret) : secret),
    () => sessionStorage.getItem('token'),
    askSiblings,
  ];
  let failure;
  for (const source of sources) {
    try {
      token = (await source()) ?? '';
      if (!token) continue;
      const { box } = addressed();
      const status = get('status', { box });
      // The view that waits for it shows its failure.
      status.catch(() => {});
      const { answer: session } = await get('session');
      sessionStorage.setItem('token', token);
      siblings.onmessage = ({ data }) => data.wanted && siblings.postMessage({ token });
      return { session, box: box ?? session.box, status };
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure ?? new Refusal(401, "This tab has no token. Open the address that 'aibox web' printed.");
}

export const login = logIn();
// The frame shows the failure, once it has loaded.
login.catch(() => {});

// It waits on no timer, since a browser slows those in a background tab.
async function holdStream() {
  for (let failures = 0; failures < RECONNECT_TRIES; failures++) {
    try {
      const reader = (await send('watch')).body?.getReader();
      while (reader && !(await reader.read()).done) failures = 0;
    } catch {
      continue;
    }
  }
}

/**
 * Resolves when the server has gone. A browser makes only six connections to one server, so two tabs
 * hold a stream and any others wait for their turn.
 */
export function stayConnected() {
  return navigator.locks.request('first stream', { ifAvailable: true },
    lock => (lock ? holdStream() : navigator.locks.request('second stream', holdStream)));
}
