// Asks Python: the server that this page came from, or else a worker in this browser.

import { startPython } from "../python.js";
import { isTelling, setup, tell } from "./page.js";

const TIME_LIMIT = 30_000; // milliseconds of work on one request in the browser
const PATIENCE = 2000; // before the editor stops waiting behind a case, and gets its own worker
const KEY = "evshell workbench key";

/** A reply has an `error` if it failed. @typedef {Record<string, any>} Reply */

class Runner {
  python = startPython(JSON.stringify(setup.hosting));
  /** @type {Promise<unknown>} */
  idle = this.python.ready.catch(() => {});

  /** @param {string} body @returns {Promise<string>} */
  ask(body) {
    const reply = this.idle.then(() => this.run(body));
    this.idle = reply.catch(() => {});
    return reply;
  }

  /** Nothing can interrupt a worker, so one that takes too long is replaced. @param {string} body */
  async run(body) {
    await this.python.ready;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.python.stop();
        this.python = startPython(JSON.stringify(setup.hosting));
        resolve(JSON.stringify({ error: setup.messages.costly }));
      }, TIME_LIMIT);
      this.python.ask(body).then((reply) => {
        clearTimeout(timer);
        resolve(reply);
      });
    });
  }
}

const forCases = setup.hosting.runtime ? new Runner() : null;
/** @type {Runner | null} */
let forText = null;
/** @type {Promise<unknown>} */
let caseInHand = Promise.resolve();
let key = "";

if (forCases) {
  tell("loading", true);
  forCases.python.ready.then(
    () => isTelling("loading") && tell(),
    () => tell("unreachable", true),
  );
}

/** The server's secret. It is kept for other tabs, and for a reload. @param {string | null} given */
export function useKey(given) {
  key = given ?? key;
  try {
    if (given) localStorage.setItem(KEY, given);
    key = localStorage.getItem(KEY) ?? key;
  } catch {
    // A browser that keeps nothing still has it until the page is left.
  }
}

/** @param {string} path @param {string} body */
async function askServer(path, body) {
  useKey(null);
  const headers = { Authorization: `Bearer ${encodeURIComponent(key)}` };
  return (await fetch(`./${path}`, { method: "POST", headers, body })).text();
}

/** A second worker takes much memory, so it starts only once a case has been slow. */
async function runnerForText() {
  if (!forText) {
    await forCases?.python.ready;
    const waited = new Promise((resolve) => setTimeout(resolve, PATIENCE, true));
    if ((await Promise.race([caseInHand, waited])) === true) forText ??= new Runner();
  }
  return forText ?? /** @type {Runner} */ (forCases);
}

/** @param {string} action @param {string} body */
async function send(action, body) {
  if (!forCases) return askServer("", body);
  if (action !== "show") return (await runnerForText()).ask(body);
  const reply = forCases.ask(body);
  caseInHand = forCases.idle;
  return reply;
}

/** @param {Promise<string>} body @returns {Promise<Reply>} */
function parsed(body) {
  return body.then(JSON.parse).catch(() => ({ error: setup.messages.unreachable }));
}

/** @param {string} action @param {object} details */
export function ask(action, details) {
  return parsed(send(action, JSON.stringify({ action, ...details })));
}

/** About the file that the server opened. @param {"read" | "save"} action */
export function askFile(action, details = {}) {
  return parsed(askServer(`file/${setup.fileKey}`, JSON.stringify({ action, ...details })));
}
