// The warnings of the commands that the page runs to draw itself. Some are given only once, so each is kept until dismissed.

/** @typedef {{text: string, box?: string, time: number, dismissed?: boolean}} Warning */

// A guest can have a warning worded anew at every look.
const KEPT_LIMIT = 200;

/** @type {Warning[]} */
let kept = JSON.parse(sessionStorage.getItem('warnings') ?? '[]');

const save = () => sessionStorage.setItem('warnings', JSON.stringify(kept));

/** @param {Warning} warning @param {string} [box] */
const concerns = (warning, box) => !box || !warning.box || warning.box === box;

/** @param {string[]} texts @param {string} [box] none for a command about all boxes */
export function keepWarnings(texts, box) {
  for (const text of texts) {
    const earlier = kept.find(each => each.text === text && concerns(each, box));
    if (earlier) earlier.time = Date.now() / 1000;
    else kept = [...kept, { text, box, time: Date.now() / 1000 }].slice(-KEPT_LIMIT);
  }
  if (texts.length) save();
}

/** @param {string} box */
export const warningsOf = box => kept.filter(warning => concerns(warning, box));

/** A dismissed one does not come back when a command repeats it. @param {Warning[]} warnings */
export function dismissWarnings(warnings) {
  for (const warning of warnings) warning.dismissed = true;
  save();
}
