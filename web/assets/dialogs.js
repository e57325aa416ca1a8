// Modal dialogs: the browser's own, which hold the focus and give it back.
import { h, patch } from './dom.js';
import { askSecret, redraw, state } from './store.js';
import { actions, button, failure, loading, outLink } from './widgets.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {{label: string, danger?: boolean, run: (values: Record<string, string>) => unknown}} Choice */

/**
 * A choice that throws leaves the dialog open, with the message and what was typed.
 * @param {string} title
 * @param {Child | (() => Child)} body a function is drawn again whenever its data changes
 * @param {Choice[]} [choices]
 * @param {boolean} [wide]
 */
export function dialog(title, body, choices = [], wide = false) {
  const content = h('div.content', { tabindex: wide && 0 }, typeof body === 'function' ? null : body);
  const problem = h('div');
  const view = () => typeof body === 'function' && patch(content, [...h('div', null, body()).childNodes]);
  const dismiss = button(choices.length ? 'Cancel' : 'Close', () => element.close());
  const buttons = choices.map(choice => h(`button.${choice.danger ? 'danger.solid' : 'primary'}`, null, choice.label));
  const form = /** @type {HTMLFormElement} */ (h('form', null, h('h2', null, title), content, problem, actions(dismiss, buttons)));
  const element = /** @type {HTMLDialogElement} */ (h(wide ? 'dialog.wide' : 'dialog', { 'aria-label': title }, form));

  form.onsubmit = async event => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const values = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    form.ariaBusy = 'true';
    problem.replaceChildren();
    try {
      await choices[Math.max(0, buttons.findIndex(each => each === event.submitter))].run(values);
      element.close();
    } catch (error) {
      if (element.open) problem.replaceChildren(failure(/** @type {Error} */ (error).message));
      else showFailure(error);
    }
    form.ariaBusy = null;
  };
  element.onclose = () => {
    state.views.delete(view);
    element.remove();
    redraw();
  };
  state.views.add(view);
  redraw();
  if (!content.querySelector('input:not([type=radio]), select, textarea')) dismiss.autofocus = true;
  document.body.append(element);
  element.showModal();
  return element;
}

export function closeDialogs() {
  for (const element of document.querySelectorAll('dialog')) element.close();
}

/** @param {unknown} error */
export function showFailure(error) {
  dialog('That did not work', failure(/** @type {Error} */ (error).message));
}

/**
 * A dialog whose body and choices depend on a fresh answer.
 * @template T
 * @param {string} title @param {Promise<T>} answer @param {(data: T) => [Child, Choice[]?]} view
 */
export async function dialogAfter(title, answer, view) {
  const waiting = dialog(title, loading(), [], true);
  const [body, choices] = await answer.then(view).catch(error => /** @type {[Child]} */ ([failure(error.message)]));
  if (!waiting.open) return;
  waiting.close();
  dialog(title, body, choices, true);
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
