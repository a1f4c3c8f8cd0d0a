// A textarea whose own letters are unseen, over the same text in the colours that Python gives.

import { byId } from "./page.js";

/** Pieces of text, each with its classes. @typedef {[string, string][]} Line */

const PAUSE = 700; // milliseconds; edits that are closer than this are undone together
const MOST_UNDOS = 200;
export const area = /** @type {HTMLTextAreaElement} */ (byId("text"));
const sheet = byId("lines");
/** @type {Line[]} */
let lines = [];
// A browser forgets its own undo steps when script changes the text, as a slider does.
/** @type {{text: string, caret: number}[]} */
let steps = [];
let step = 0;
let lastEdit = 0;
let wasTyped = false;

/** @param {Line} line */
function textOf(line) {
  return line.map(([text]) => text).join("");
}

/** @param {Line} line */
function drawn(line) {
  const row = document.createElement("div");
  for (const [textContent, className] of line) {
    row.append(Object.assign(document.createElement("span"), { textContent, className }));
  }
  return row;
}

/** How much two sequences share at the start and at the end. @param {ArrayLike<string>[]} pair */
function shared(...pair) {
  const [a, b] = pair;
  const most = Math.min(a.length, b.length);
  let start = 0;
  let end = 0;
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return [start, end];
}

/** Until Python replies, an edited line keeps the colours that it had. @param {Line} line */
function edited(line, text = "") {
  const letters = line.flatMap(([piece, classes]) => [...piece].map(() => classes));
  const fresh = [...text];
  const [start, end] = shared([...textOf(line)], fresh);
  /** @type {Line} */
  const pieces = [];
  for (const [place, letter] of fresh.entries()) {
    const fromEnd = fresh.length - place;
    const classes = letters[fromEnd <= end ? letters.length - fromEnd : Math.min(place, start - 1)];
    const last = pieces.at(-1);
    if (last?.[1] === (classes ?? "")) last[0] += letter;
    else pieces.push([letter, classes ?? ""]);
  }
  return pieces;
}

function redraw() {
  const texts = area.value.split("\n");
  const [start, end] = shared(lines.map(textOf), texts);
  const changed = texts
    .slice(start, texts.length - end)
    .map((text, place) => edited(place ? [] : (lines[start] ?? []), text));
  const rows = [...sheet.children];
  for (const row of rows.slice(start, rows.length - end)) row.remove();
  const fragment = new DocumentFragment();
  for (const line of changed) fragment.append(drawn(line));
  sheet.insertBefore(fragment, rows[rows.length - end] ?? null);
  lines = [...lines.slice(0, start), ...changed, ...lines.slice(lines.length - end)];
  area.scrollTop = 0; // it scrolls to the caret in the moment before the sheet grows
}

/** @param {Line[]} coloured the lines of the text as it now is */
export function colour(coloured) {
  for (const [place, row] of [...sheet.children].entries()) {
    if (JSON.stringify(lines[place]) !== JSON.stringify(coloured[place])) {
      row.replaceWith(drawn(coloured[place]));
    }
  }
  lines = coloured;
}

/** Another text, with nothing to undo. @param {string} text */
export function load(text) {
  area.value = text;
  area.setSelectionRange(0, 0);
  steps = [{ text: area.value, caret: 0 }];
  step = 0;
  lastEdit = 0;
  redraw();
}

/** As if it were typed. @param {string} text @param {number} start @param {number} end */
export function replace(text, start, end) {
  area.setRangeText(text, start, end, "end");
  area.dispatchEvent(new Event("input"));
}

/** Where the caret is on the screen. */
export function caretBox() {
  const before = area.value.slice(0, area.selectionEnd).split("\n");
  const row = sheet.children[before.length - 1];
  let column = before[before.length - 1].length;
  for (const { firstChild } of row.children) {
    const length = firstChild?.textContent?.length ?? 0;
    if (firstChild && column <= length) {
      const range = new Range();
      range.setStart(firstChild, column);
      range.collapse(true);
      return range.getBoundingClientRect();
    }
    column -= length;
  }
  return row.getBoundingClientRect();
}

/** Scrolls the caret's line into view. */
export function reveal() {
  const scroller = byId("scroller");
  const { top, bottom } = scroller.getBoundingClientRect();
  const caret = caretBox();
  const margin = caret.height;
  if (caret.top < top) scroller.scrollTop -= top - caret.top + margin;
  else if (caret.bottom > bottom) scroller.scrollTop += caret.bottom - bottom + margin;
}

/** Both count from 1, and the column in code points. @param {number} line @param {number} column */
export function moveTo(line, column) {
  const texts = area.value.split("\n");
  const start = [...(texts[line - 1] ?? "")].slice(0, column - 1).join("");
  const caret = [...texts.slice(0, line - 1), start].join("\n").length;
  area.setSelectionRange(caret, caret);
  area.focus({ preventScroll: true });
  reveal();
}

/** @param {number} way -1 to undo, and 1 to redo */
function travel(way) {
  if (!steps[step + way]) return;
  const [start] = shared(area.value, steps[step + way].text);
  step += way;
  const { text, caret } = steps[step];
  area.value = text;
  area.selectionStart = area.selectionEnd = way < 0 ? start : caret;
  lastEdit = 0;
  area.dispatchEvent(new Event("input"));
  reveal();
}

area.addEventListener("input", (event) => {
  redraw();
  if (event.isTrusted) reveal();
  if (area.value === steps[step].text) return;
  // A large change, such as deleting everything, is always a step of its own.
  const isLarge = Math.abs(area.value.length - steps[step].text.length) > 20;
  const goesOn = lastEdit && event.timeStamp - lastEdit < PAUSE && event.isTrusted === wasTyped;
  if (isLarge || !goesOn) step++;
  wasTyped = event.isTrusted;
  steps = [...steps.slice(0, step), { text: area.value, caret: area.selectionEnd }];
  steps = steps.slice(-MOST_UNDOS);
  step = steps.length - 1;
  lastEdit = isLarge ? 0 : event.timeStamp;
});

// The list of problems, or a phone's keyboard, may come up over the caret.
new ResizeObserver(() => area.matches(":focus") && reveal()).observe(byId("scroller"));

area.addEventListener("beforeinput", (event) => {
  if (!event.inputType.startsWith("history")) return;
  event.preventDefault();
  travel(event.inputType === "historyUndo" ? -1 : 1);
});

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const isOurs = /** @type {Element} */ (event.target).matches("#text, [type=range]");
  if (!isOurs || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  if (key !== "z" && key !== "y") return;
  event.preventDefault();
  travel(key === "z" && !event.shiftKey ? -1 : 1);
});
