// Modal dialogs: the browser's own, which hold the focus and give it back.
import { h, ignoreSecondClick, patch } from './dom.js';
import { failureView, warningViews } from './messages.js';
import { askSecret, redraw, state, takeWarnings, withWarnings } from './store.js';
import { actions, button, loading, outLink } from './widgets.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {{label: string, danger?: boolean, run: (values: Record<string, string>) => unknown}} Choice */
/**
 * What a job needs of the form that started it.
 * @typedef {{element: HTMLDialogElement, reopen: () => void, jobs: Promise<unknown>[], progress?: () => Child}} Form
 */

/** @type {Form | undefined} */
let submitting;

/** The dialog with inputs whose choice is being run, if any. It stays open for each job that the choice starts. */
export const submittingForm = () => submitting;

/** The panel of jobs shows this failure too, so a closed form need not. */
export class JobFailure extends Error {}

/** Checkboxes of one name give their values with commas between. @param {HTMLFormElement} fields */
export function valuesOf(fields) {
  const data = new FormData(fields);
  return Object.fromEntries([...data.keys()].map(name => [name, data.getAll(name).join(',')]));
}

/** @param {Choice} choice @param {HTMLFormElement} fields @param {Form} form */
async function choose(choice, fields, form) {
  let result;
  form.jobs = [];
  submitting = fields.querySelector('input, select, textarea') ? form : undefined;
  try {
    result = choice.run(valuesOf(fields));
  } finally {
    submitting = undefined;
  }
  await Promise.all([result, ...form.jobs]);
}

/**
 * A choice that throws, or whose job fails, leaves the dialog open, with the message and what was typed.
 * @param {string} title
 * @param {Child | (() => Child)} body a function is drawn again whenever its data changes
 * @param {Choice[]} [choices]
 * @param {boolean} [wide]
 */
export function dialog(title, body, choices = [], wide = false) {
  const content = h('div.content', { tabindex: wide && 0 }, typeof body === 'function' ? null : body);
  const outcome = h('div.outcome');
  const dismiss = button(choices.length ? 'Cancel' : 'Close', () => element.close());
  const buttons = choices.map(choice => h(`button.${choice.danger ? 'danger.solid' : 'primary'}`, null, choice.label));
  const fields = /** @type {HTMLFormElement} */ (h('form', null, h('h2', null, title), content, outcome, actions(dismiss, buttons)));
  const element = /** @type {HTMLDialogElement} */ (h(wide ? 'dialog.wide' : 'dialog', { 'aria-label': title }, fields));
  /** @type {Form} */
  const form = { element, reopen: show, jobs: [] };
  let problem = '';

  function view() {
    if (typeof body === 'function') {
      const [drawn, warnings] = withWarnings(body);
      patch(content, [...h('div', null, warningViews(warnings), drawn).childNodes]);
    }
    patch(outcome, [...h('div', null, fields.ariaBusy ? form.progress?.() : problem && failureView(problem)).childNodes]);
    // Closing the form does not end its job.
    const label = fields.ariaBusy && form.jobs.length ? 'Hide' : String(dismiss.dataset.key);
    if (dismiss.textContent !== label) dismiss.textContent = label;
  }
  function show() {
    state.views.add(view);
    redraw();
    document.body.append(element);
    element.showModal();
    ignoreSecondClick();
  }
  fields.onsubmit = async event => {
    event.preventDefault();
    if (fields.ariaBusy || !choices.length) return;
    fields.ariaBusy = 'true';
    problem = '';
    ignoreSecondClick();
    redraw();
    try {
      await choose(choices[Math.max(0, buttons.findIndex(each => each === event.submitter))], fields, form);
      element.close();
    } catch (error) {
      problem = /** @type {Error} */ (error).message;
      if (!element.open && !(error instanceof JobFailure)) showFailure(error);
    }
    fields.ariaBusy = null;
    redraw();
  };
  element.onclose = () => {
    for (const secret of /** @type {NodeListOf<HTMLInputElement>} */ (fields.querySelectorAll('[type=password]'))) secret.value = '';
    state.views.delete(view);
    element.remove();
    redraw();
  };
  if (!content.querySelector('input:not([type=radio]), select, textarea')) dismiss.autofocus = true;
  show();
  return element;
}

export function closeDialogs() {
  for (const element of document.querySelectorAll('dialog')) element.close();
}

/** @param {unknown} error */
export function showFailure(error) {
  dialog('That did not work', failureView(/** @type {Error} */ (error).message));
}

/**
 * A dialog whose body and choices depend on a fresh answer.
 * @template T
 * @param {string} title @param {Promise<T>} answer @param {(data: T) => [Child, Choice[]?]} view
 */
export async function dialogAfter(title, answer, view) {
  const waiting = dialog(title, loading(), [], true);
  const warnings = answer.then(data => (waiting.open ? takeWarnings(data) : []), () => []);
  const [body, choices] = await answer.then(view).catch(error => /** @type {[Child]} */ ([failureView(error.message)]));
  const said = warningViews(await warnings);
  if (!waiting.open) return;
  waiting.close();
  dialog(title, body, choices, true).querySelector('.content')?.prepend(...said);
}

/**
 * The page is a guest's, so it gets no handle on this window, and no copy of its session storage.
 * @param {string} route @param {import('./api.js').Fields} fields
 */
export async function openInTab(route, fields) {
  const url = await askSecret(route, fields).catch(showFailure);
  if (!url) return;
  if (navigator.userActivation.isActive) open(url, '_blank', 'noopener,noreferrer');
  else dialog('It is ready', h('p', null, outLink(url, 'Open it in a new tab')));
}

/** @param {string} title @param {Child} text @param {string} label @param {() => unknown} run */
export function confirm(title, text, label, run) {
  dialog(title, h('p', null, text), [{ label, danger: true, run: () => void run() }]);
}

/** With "rows" it takes several lines. @param {string} label @param {import('./dom.js').Props} props @param {string} [hint] */
export function field(label, props, hint) {
  const input = h(props.rows ? 'textarea' : 'input', { autocomplete: 'off', spellcheck: 'false', 'aria-describedby': hint && `hint-${props.name}`, ...props });
  return h('div.field', null, h('label', null, label, input), hint && h('p.muted', { id: `hint-${props.name}` }, hint));
}

/** @param {string} label @param {string} name */
export const checkbox = (label, name) => h('label.check', null, h('input', { type: 'checkbox', name }), label);

/** @param {string} label @param {string} name @param {string[][]} options values and their words @param {string} [chosen] */
export function radios(label, name, options, chosen = options[0][0]) {
  return h('fieldset', null, h('legend', null, label), options.map(([value, words]) =>
    h('label.check', null, h('input', { type: 'radio', name, value, checked: value === chosen }), words)));
}
