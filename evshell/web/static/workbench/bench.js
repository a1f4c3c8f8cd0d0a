// The work in hand, and the panels that follow it.

import { names } from "./completion.js";
import * as editor from "./editor.js";
import { all, byId, fill, onClick, oneAtATime, setup } from "./page.js";
import { ask } from "./requests.js";
import * as store from "./store.js";

/** @import { Answers, Rules } from "./page.js" */
/**
 * `saved` and `version` are the text and the version of the server's file, as last read or saved.
 * @typedef {Rules & {
 *   answers: Answers, view: string, mode: string, subject: string, saved?: string, version?: string
 * }} Work
 */

export const DEFAULTS = { answers: {}, view: "intervals", mode: "ds", subject: "" };
/** @type {Work} */
export let work = { ...setup.fresh, ...DEFAULTS };
export let workKey = "";
let isSliding = false;
let answersShown = ""; // most edits leave them alone, and there may be thousands

/** @param {string} key @param {Work} other */
export function takeUp(key, other) {
  if (key !== workKey) {
    for (const id of ["view", "answers", "masses", "problems"]) byId(id).replaceChildren();
    byId("scroller").scrollTop = 0;
    names.text = answersShown = "";
  }
  if (key !== workKey || other.text !== work.text) editor.load(other.text);
  workKey = key;
  work = { ...other, text: editor.area.value };
  byId("masses").inert = true;
  refresh();
}

/** @param {Partial<Work>} changes */
export function change(changes) {
  work = { ...work, ...changes };
  store.put(workKey, work);
  refresh();
}

function refresh() {
  byId("name").textContent = work.name;
  byId("save").hidden = work.version === undefined;
  byId("unsaved").hidden = work.version === undefined || work.saved === work.text;
  for (const chip of all("[data-view]")) {
    chip.ariaCurrent = chip.dataset.view === work.view ? "true" : null;
  }
  byId("editor").ariaBusy = byId("figures").ariaBusy = "true";
  readText();
  showFigures();
}

const readText = oneAtATime(async () => {
  const asked = work;
  const { text, includes, answers } = asked;
  const reply = await ask("read", { text, includes, answers });
  if (reply.valid && includes === work.includes) Object.assign(names, { text, includes });
  if (asked !== work) return;
  byId("editor").ariaBusy = null;
  byId("tally").textContent = reply.error ?? reply.tally;
  byId("tally").className = reply.valid ? "" : "error";
  fill(byId("problems"), reply.problems ?? "");
  if (reply.lines) editor.colour(reply.lines);
  if (!reply.valid) return;
  if (reply.answers !== answersShown) fill(byId("answers"), reply.answers);
  answersShown = reply.answers;
  fill(byId("masses"), reply.masses);
  byId("masses").inert = false;
});

const showFigures = oneAtATime(async () => {
  const [key, asked] = [workKey, work];
  const { text, includes, answers, view, mode, subject } = asked;
  const reply = await ask("show", { text, includes, answers, view, mode, subject });
  if (key !== workKey) return;
  // While a mass is dragged every reply is a little behind, and is still worth showing.
  if (asked === work) byId("figures").ariaBusy = null;
  const isStale = reply.html === null;
  byId("stale").hidden = !isStale;
  byId("view").inert = isStale;
  if (reply.error) {
    const notice = { className: "notice", textContent: reply.error };
    byId("view").replaceChildren(Object.assign(document.createElement("p"), notice));
  } else if (!isStale) fill(byId("view"), reply.html);
});

editor.area.addEventListener("input", () => {
  // The sliders know their numbers by place, so they wait until Python has seen the new text.
  if (!isSliding) byId("masses").inert = true;
  change({ text: editor.area.value });
});

byId("masses").addEventListener("input", (event) => {
  const slider = /** @type {HTMLInputElement} */ (event.target);
  const [start, length, most] = ["start", "length", "most"].map((x) => Number(slider.dataset[x]));
  const written = String(Math.min(slider.valueAsNumber, most));
  for (const other of all("input", byId("masses"))) {
    const place = Number(other.dataset.start);
    if (place > start) other.dataset.start = String(place + written.length - length);
  }
  slider.value = written;
  slider.dataset.length = String(written.length);
  /** @type {Element} */ (slider.nextElementSibling).textContent = written;
  isSliding = true;
  editor.replace(written, start, start + length);
  isSliding = false;
  editor.reveal();
});

byId("answers").addEventListener("input", () => {
  answersShown = "";
  const pairs = all("[data-question]").map((row) => {
    const [field, sure] = /** @type {HTMLInputElement[]} */ (all("select, input", row));
    const value = field.tagName === "SELECT" ? decodeURIComponent(field.value) : field.value;
    return [decodeURIComponent(row.dataset.question ?? ""), [value, sure?.value ?? ""]];
  });
  change({ answers: Object.fromEntries(pairs.filter(([, [value]]) => value)) });
});

byId("view").addEventListener("change", (event) => {
  const menu = /** @type {HTMLSelectElement} */ (event.target);
  change({ [menu.dataset.setting ?? ""]: decodeURIComponent(menu.value) });
});

onClick("#enlarge", (button) => {
  button.ariaPressed = String(byId("bench").classList.toggle("enlarged"));
});
addEventListener("screen", () => byId("bench").matches(".enlarged") && byId("enlarge").click());
onClick("#clear", () => change({ answers: {} }));
onClick("[data-view]", ({ dataset }) => {
  /** @type {Element} */ (byId("view").parentElement).scrollTo(0, 0);
  change({ view: dataset.view });
});
onClick("[data-answers]", ({ dataset }) => {
  change({ answers: JSON.parse(dataset.answers ?? ""), view: "intervals" });
});
onClick("[data-column]", ({ dataset }) => {
  editor.moveTo(Number(dataset.line), Number(dataset.column));
});

store.onChange((key) => {
  const other = key === workKey && store.get(key);
  if (other) takeUp(key, other);
});
