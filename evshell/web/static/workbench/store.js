// Work and progress, kept in this browser. Each has its own entry, so tabs spare each other's.

import { tell } from "./page.js";

const FORMAT = 1;
// Several workbenches may share one host, each under a path of its own.
const prefix = `evshell workbench ${new URL("./", location.href).pathname} `;
/** What the browser would not take, which lasts until the page is left. @type {Map<string, any>} */
const unkept = new Map();

/** @param {string} key */
function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(prefix + key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key */
export function get(key) {
  if (unkept.has(key)) return structuredClone(unkept.get(key));
  const entry = stored(key);
  if (entry?.format > FORMAT) tell("later");
  return entry?.format === FORMAT ? entry.value : null;
}

/** @param {string} key @param {unknown} value */
export function put(key, value) {
  try {
    if (stored(key)?.format > FORMAT) throw new RangeError(key);
    localStorage.setItem(prefix + key, JSON.stringify({ format: FORMAT, value }));
    unkept.delete(key);
  } catch {
    if (!unkept.has(key)) tell("unkept", true);
    unkept.set(key, structuredClone(value));
  }
}

/** @param {string} key */
export function remove(key) {
  if (!unkept.delete(key) || stored(key)) localStorage.removeItem(prefix + key);
}

/** @param {string} start */
export function keys(start) {
  const found = new Set(unkept.keys());
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(prefix)) found.add(key.slice(prefix.length));
    }
  } catch {
    // The browser keeps nothing, and `put` has said so.
  }
  return [...found].filter((key) => key.startsWith(start));
}

/** Hears of what other tabs keep. @param {(key: string) => void} listener */
export function onChange(listener) {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(prefix)) listener(key.slice(prefix.length));
  });
}

/** Where this tab is, which a reload restores. @param {Record<string, string>} changes */
export function place(changes = {}) {
  history.replaceState({ ...history.state, ...changes }, "");
  return /** @type {Record<string, string | undefined>} */ (history.state);
}

addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());
