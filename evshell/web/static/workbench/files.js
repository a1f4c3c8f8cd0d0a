// The pieces of work that this browser keeps, and the ways in and out. Nothing that is opened ever
// takes the place of other work.

import { change, DEFAULTS, takeUp, work, workKey } from "./bench.js";
import { all, byId, go, onClick, oneAtATime, setup, tell } from "./page.js";
import { ask, askFile } from "./requests.js";
import * as store from "./store.js";

/** @import { Work } from "./bench.js" */
/** @import { Rules } from "./page.js" */

export const MOST_BYTES = 2 ** 20;
const fileKey = setup.fileKey && `file ${setup.fileKey}`;
const picker = /** @type {HTMLInputElement} */ (byId("picker"));

/** The server's file comes first. @returns {[string, Work][]} */
function kept() {
  const keys = [...store.keys("file "), ...store.keys("work ")];
  const found = keys.map((key) => /** @type {[string, Work]} */ ([key, store.get(key)]));
  // Of the files that other runs of the server opened, only what was never saved is of use.
  return found.filter(([key, each]) => each && (key === fileKey || each.saved !== each.text));
}

/** @param {string} key @param {Work} other */
function switchTo(key, other) {
  if (key.startsWith("file ") && key !== fileKey) {
    store.remove(key);
    return open(other);
  }
  store.put(key, other);
  store.put("last", key);
  store.place({ work: key });
  byId("changed").hidden = true;
  takeUp(key, other);
  if (key === fileKey) readFile();
}

/** Keeps it under a name of its own, unless it is kept already. @param {Rules} rules */
function keep(rules) {
  const whole = { ...DEFAULTS, ...rules };
  const { name, text, includes, answers, view, mode, subject } = whole;
  /** @type {Work} */
  const copy = { name, text, includes, answers, view, mode, subject };
  /** @param {Work} each */
  const gist = (each) => JSON.stringify([each.text, each.includes, each.answers]);
  const others = kept();
  const same = others.find(([key, each]) => key.startsWith("work ") && gist(each) === gist(copy));
  for (let count = 2; others.some(([, each]) => each.name === copy.name); count++) {
    copy.name = name.replace(/( \d+)?(\.\w+)?$/, ` ${count}$2`);
  }
  const key = same?.[0] ?? `work ${Date.now()} ${Math.random().toString(36).slice(2)}`;
  store.put(key, { ...copy, name: same?.[1].name ?? copy.name });
  return key;
}

/** @param {Record<string, any>} reply rules, with any answers, or else an error */
export function open(reply) {
  if (reply.error) return tell(reply.error);
  const key = keep(/** @type {Rules} */ (reply));
  switchTo(key, store.get(key));
  go("editor");
}

/** On the work that this tab had, or else on what the page was made for. */
export async function start() {
  const firstKey = `work ${setup.first.id}`;
  const usual = fileKey ?? (setup.startsOnFirst ? firstKey : store.get("last"));
  const key = [store.place().work, usual].find((each) => each && store.get(each));
  if (key && (key === fileKey || key.startsWith("work "))) return switchTo(key, store.get(key));
  if (fileKey) {
    const file = await askFile("read");
    if (!file.error) return switchTo(fileKey, /** @type {Work} */ (asRead(file)));
    tell(file.error, true);
  }
  switchTo(firstKey, store.get(firstKey) ?? { ...DEFAULTS, ...setup.first });
}

/** @param {Record<string, any>} file */
function asRead(file, rest = DEFAULTS) {
  return { ...rest, ...file, saved: file.text };
}

/** @type {Promise<unknown>} */
let saving = Promise.resolve();

/** Follows changes made elsewhere, unless there are changes here too. */
const readFile = oneAtATime(async () => {
  await saving;
  const before = work.version;
  const file = await askFile("read");
  if (workKey !== fileKey || work.version !== before) return;
  if (file.error) return tell(file.error);
  const isNew = file.version !== work.version;
  // If the file was deleted, the text here may be the last copy.
  const clashes = isNew && work.text !== file.text && (work.text !== work.saved || !file.text);
  byId("changed").hidden = !clashes;
  if (isNew && !clashes) takeUp(fileKey, /** @type {Work} */ (asRead(file, work)));
  if (isNew || JSON.stringify(file.includes) !== JSON.stringify(work.includes)) {
    change({ includes: file.includes });
  }
});

async function save() {
  const { text, version } = work;
  if (workKey !== fileKey) return;
  const reply = await askFile("save", { text, version });
  tell(reply.changed ? "changed" : (reply.error ?? "saved"));
  if (workKey !== fileKey) return;
  byId("changed").hidden = !reply.changed;
  if (!reply.error) change({ saved: text, version: reply.version });
}

function saveInTurn() {
  saving = saving.then(save);
}

function download() {
  const address = URL.createObjectURL(new Blob([work.text], { type: "application/octet-stream" }));
  // A link may give any name, and must not choose what kind of file is written.
  const name = `${work.name.replace(/\.ev$/i, "")}.ev`;
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** @param {File} file @returns {Promise<[string, string]>} */
async function inBase64(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return [file.name, btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))];
}

function list() {
  const template = /** @type {HTMLTemplateElement} */ (byId("kept-entry"));
  const rows = kept().map(([key, { name }]) => {
    const row = /** @type {DocumentFragment} */ (template.content.cloneNode(true));
    const [entry, remove] = all("button", row);
    entry.textContent = name;
    entry.ariaCurrent = key === workKey ? "true" : null;
    entry.dataset.work = remove.dataset.remove = key;
    remove.ariaLabel = `${remove.textContent} ${name}`;
    remove.hidden = key === workKey || key === fileKey;
    return row;
  });
  byId("kept").replaceChildren(...rows);
}

picker.addEventListener("change", async () => {
  const chosen = [...(picker.files ?? [])];
  picker.value = "";
  if (chosen.reduce((size, file) => size + file.size, 0) > MOST_BYTES) return tell("large");
  const files = Object.fromEntries(await Promise.all(chosen.map(inBase64)));
  if (chosen.length) open(await ask("open", { files }));
});

onClick("#open", () => picker.click());
onClick("#new", () => open(setup.fresh));
onClick("#save", saveInTurn);
onClick("#download", download);
onClick("[data-example]", async ({ dataset }) => {
  open(await ask("example", { name: dataset.example }));
});
onClick("[data-work]", ({ dataset: { work: key = "" } }) => {
  if (store.get(key)) switchTo(key, store.get(key));
  go("editor");
});
onClick("[data-remove]", ({ dataset }) => {
  if (confirm(setup.messages.remove)) store.remove(dataset.remove ?? "");
  list();
});
onClick("#reload", async () => {
  const file = await askFile("read");
  if (file.error || workKey !== fileKey) return tell(file.error);
  keep(work);
  switchTo(fileKey, /** @type {Work} */ (asRead(file, work)));
  tell("copy");
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (workKey === fileKey) saveInTurn();
  else download();
});
addEventListener("focus", () => workKey === fileKey && readFile());
addEventListener("screen", () => document.body.dataset.screen === "files" && list());
