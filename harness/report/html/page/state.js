// The one state of a page, kept in the fragment of its URL. Controls change it with `go`, and every
// view draws from it, so reload, Back and a pasted link need no code of their own.

/** @typedef {(hasChanged: (key: string) => boolean) => void} Update */

// Browsers refuse more than about 20 writes to the history in a second.
const LEAST_WRITE_MS = 100;

let shownState = new URLSearchParams(location.hash.slice(1));
/** @type {{element: Element, keys: string[], update: Update}[]} */
let followers = [];
let lastWrite = -Infinity,
  laterWrite = 0;

/** "" stands for the default. @param {string} key */
export function state(key) {
  return shownState.get(key) ?? "";
}

/** @param {URLSearchParams} next */
function showState(next) {
  const before = shownState;
  shownState = next;
  const hasChanged = (/** @type {string} */ key) => before.get(key) !== next.get(key);
  followers = followers.filter((one) => one.element.isConnected);
  for (const { element, keys, update } of [...followers])
    if (element.isConnected && keys.some(hasChanged)) update(hasChanged);
}

function amendHistory() {
  clearTimeout(laterWrite);
  laterWrite = 0;
  lastWrite = performance.now();
  history.replaceState(null, "", `#${shownState}`);
}

/**
 * @param {Record<string, string>} changes
 * @param {boolean} isStep Whether Back should undo just this, as for a click but not for a letter.
 */
export function go(changes, isStep = true) {
  const next = new URLSearchParams(shownState);
  for (const [key, value] of Object.entries(changes)) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  if (`${next}` === `${shownState}`) return;
  if (isStep && laterWrite) amendHistory();
  if (isStep) history.pushState(null, "", `#${next}`);
  showState(next);
  if (isStep) return;
  if (performance.now() - lastWrite >= LEAST_WRITE_MS) amendHistory();
  else laterWrite ||= setTimeout(amendHistory, LEAST_WRITE_MS);
}

/**
 * Calls `update` now, and whenever one of the keys changes while the element is in the page.
 * @template {Element} T
 * @param {T} element @param {string[]} keys @param {Update} update
 */
export function follow(element, keys, update) {
  followers.push({ element, keys, update });
  update(() => true);
  return element;
}

addEventListener("popstate", () => {
  clearTimeout(laterWrite);
  laterWrite = 0;
  showState(new URLSearchParams(location.hash.slice(1)));
});
