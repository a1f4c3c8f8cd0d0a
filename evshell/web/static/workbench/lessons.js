// The lessons. Python plays them, and this keeps the progress and shows what it says.

import { open } from "./files.js";
import { all, byId, fill, go, onClick, setup, tell } from "./page.js";
import { ask } from "./requests.js";
import * as store from "./store.js";

const field = /** @type {HTMLInputElement} */ (byId("line"));
const lesson = byId("lesson");
let name = "";
/** @type {Promise<unknown>} */
let playing = Promise.resolve();

/** @param {string} name */
function stateOf(name) {
  return store.get(`lesson ${name}`)?.state ?? null;
}

async function toEditor() {
  open(await ask("lesson rules", { name, state: stateOf(name) }));
}

/** Whether it went well. @param {string | null} line */
async function play(line) {
  const asked = name;
  lesson.ariaBusy = "true";
  let reply = await ask("lesson", { name, state: stateOf(name), line });
  if (asked !== name) return true;
  // Going on to another lesson must not wipe out what was done in it before.
  if (!reply.error && reply.name !== name && stateOf(reply.name)) {
    reply = await ask("lesson", { name: reply.name, state: stateOf(reply.name) });
  }
  lesson.ariaBusy = null;
  if (reply.error) {
    tell(reply.error);
    return false;
  }
  if (reply.saves) return toEditor().then(() => true);
  name = reply.name;
  store.place({ lesson: name });
  store.put(`lesson ${name}`, { state: reply.state, standing: reply.standing });
  fill(byId("transcript"), reply.html);
  byId("prompt").textContent = reply.prompt;
  lesson.dataset.waiting = reply.waiting;
  for (const drawing of all("#transcript pre")) {
    if (drawing.scrollWidth > drawing.clientWidth) drawing.tabIndex = 0; // to scroll it by keyboard
  }
  // What is new is read from its start, however long it is.
  all(".turn").at(-1)?.scrollIntoView({ block: "start" });
  if (matchMedia("(pointer: fine)").matches) field.focus({ preventScroll: true });
  return true;
}

/** Lines are played in the order typed, and one that fails is given back. @param {string} line */
function send(line) {
  playing = playing.then(async () => {
    if (!(await play(line))) field.value ||= line;
  });
}

/** @param {string} chosen */
export function begin(chosen) {
  name = chosen;
  byId("transcript").replaceChildren();
  go("lesson");
  playing = playing.then(() => play(null));
}

byId("reply").addEventListener("submit", (event) => {
  event.preventDefault();
  send(field.value);
  field.value = "";
});

onClick("[data-lesson]", ({ dataset }) => begin(dataset.lesson ?? ""));
onClick("[data-line-to-send]", ({ dataset }) => send(dataset.lineToSend ?? ""));
onClick("#restart", () => {
  if (!confirm(setup.messages.restart)) return;
  playing = playing.then(() => {
    store.remove(`lesson ${name}`);
    return play(null);
  });
});
onClick("#take", toEditor);

addEventListener("screen", () => {
  for (const entry of all("[data-lesson]")) {
    const [standing] = all("strong", entry);
    standing.textContent = store.get(`lesson ${entry.dataset.lesson}`)?.standing ?? "";
  }
});
