// aibox's own words: warnings and failures, each with a button for the logs that it points to.
import { dialog } from './dialogs.js';
import { h } from './dom.js';
import { ago, capital, count, now } from './format.js';
import { redraw, state, use } from './store.js';
import { dismissWarnings, warningsOf } from './warnings.js';
import { actions, button, failure, notice, output, when } from './widgets.js';

const SHOWN_LIMIT = 5;
const BUTTON_LIMIT = 4;
const FRESH_SECONDS = 60;
const BOX = '(?<box>[a-z0-9][a-z0-9-]*)';
const LOG = '(?<name>console|vm|qemu|tunnel|provision|guest|update|versions|packages|helpers|image-build|kernel)';
// A message names a log by the command that prints it, or by its file.
const POINTERS = [
  `aibox (?:-b ${BOX} )?logs(?: ${LOG})?\\b`,
  `aibox (?:-b ${BOX} )?(?<name>tunnel) logs\\b`,
  `aibox (?:-b ${BOX} )?service logs (?<service>[a-z0-9][a-z0-9-]*)`,
  `/aibox/(?:boxes/${BOX}/)?${LOG}\\.log\\b`,
].map(pattern => new RegExp(pattern, 'g'));

/** @param {string} box @param {string} [name] with none, the usual ones */
export function showLogs(box, name) {
  dialog(name ? `The ${name} log` : `Logs of ${box}`, () => when(use('logs', 3, { box, name }), logs => Object.entries(logs).map(([each, lines]) => {
    const text = output(lines.join('\n') || 'Nothing yet.', each);
    return name ? text : h('details', null, h('summary', null, capital(each)), text);
  })), [], true);
}

/** @param {string} box @param {string} name */
export function showServiceLog(box, name) {
  dialog(`Log of ${name}`, () => when(use('service/logs', 2, { box, name }), ({ text }) => output(text, 'Log')), [], true);
}

/** @param {string} text */
export function logButtons(text) {
  const buttons = new Map();
  for (const { groups } of POINTERS.flatMap(pointer => [...text.matchAll(pointer)])) {
    const { box = state.box, name, service } = groups ?? {};
    const label = name || service ? `Show the ${name ?? service} log` : 'Show the logs';
    buttons.set(label, button(label, () => (service ? showServiceLog(box, service) : showLogs(box, name)), { kind: 'quiet' }));
  }
  return /** @type {HTMLElement[]} */ ([...buttons.values()].slice(0, BUTTON_LIMIT));
}

/** @param {string} message */
export const failureView = message => h('div.said', null, failure(message), actions(logButtons(message)));

/** @param {string} text @param {...import('./dom.js').Child} more */
function warningView(text, ...more) {
  const view = notice('warn', h('span.lines', null, h('strong', null, 'Warning: '), text.replaceAll('\n  ', '\n')), logButtons(text), ...more);
  view.classList.add('warning');
  view.dataset.key = text;
  return view;
}

/** @param {string[]} texts */
export const warningViews = texts => texts.map(text => warningView(text));

export function pageWarnings() {
  const waiting = warningsOf(state.box).filter(warning => !warning.dismissed);
  /** @param {string} label @param {typeof waiting} warnings */
  const dismiss = (label, warnings) => button(label, () => {
    dismissWarnings(warnings);
    redraw();
  }, { kind: 'quiet' });
  return h('section.notices', { 'aria-label': 'Warnings' },
    waiting.slice(0, SHOWN_LIMIT).map(warning => warningView(warning.text,
      now() - warning.time > FRESH_SECONDS && h('span.muted', null, `Last given ${ago(warning.time)}`), dismiss('Dismiss', [warning]))),
    waiting.length > SHOWN_LIMIT && notice('warn', `And ${count(waiting.length - SHOWN_LIMIT, 'more warning')}.`,
      h('a', { href: `#/${state.box}/jobs` }, 'See all'), dismiss('Dismiss all', waiting)));
}
