// The warnings of the commands that the page runs to draw itself. Some are given only once, so each is kept until dismissed.

/** @typedef {{text: string, box?: string, time: number, dismissed?: boolean}} Warning */

// A guest can have a warning worded anew at every look.
const KEPT_LIMIT = 200;

/** @type {Warning[]} */
let kept = JSON.parse(sessionStorage.getItem('warnings') ?? '[]');

const save = () => sessionStorage.setItem('warnings', JSON.stringify(kept));

/** @param {Warning} warning @param {string} [box] */
const concerns = (warning, box) => !box || !warning.box || warning.box === box;

/**
 * A dismissed one stays so while a command repeats it, and comes back if the command gives it anew.
 * @param {string[]} texts @param {string} [box] none for a command about all boxes
 * @param {string[]} [before] those of the same command's last answer
 */
export function keepWarnings(texts, box, before = texts) {
  for (const text of texts) {
    const earlier = kept.find(each => each.text === text && concerns(each, box));
    if (earlier) Object.assign(earlier, { time: Date.now() / 1000, dismissed: earlier.dismissed && before.includes(text) });
    else kept = [...kept, { text, box, time: Date.now() / 1000 }].slice(-KEPT_LIMIT);
  }
  if (texts.length) save();
}

/** @param {string} box */
export const warningsOf = box => kept.filter(warning => concerns(warning, box));

/** @param {Warning[]} warnings */
export function dismissWarnings(warnings) {
  for (const warning of warnings) warning.dismissed = true;
  save();
}
