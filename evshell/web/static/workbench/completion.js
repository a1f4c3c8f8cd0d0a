// The list of what may be typed next. Tab takes the marked entry; Enter does after an arrow key.

import { area, caretBox, replace } from "./editor.js";
import { all, byId, oneAtATime } from "./page.js";
import { ask } from "./requests.js";

const list = byId("choices");
/** The last text that had no error, whose names are offered. */
export const names = { text: "", includes: {} };
let typed = "";
let marked = 0;
let hasMoved = false;
let asked = false;
let isWanted = false;

function lineToCaret() {
  const before = area.value.slice(0, area.selectionEnd);
  return before.slice(before.lastIndexOf("\n") + 1);
}

function hide() {
  list.hidden = true;
  area.removeAttribute("aria-activedescendant");
}

function close() {
  isWanted = false;
  hide();
}

/** @param {number} place */
function mark(place) {
  const options = all("li", list);
  marked = (place + options.length) % options.length;
  for (const option of options) option.ariaSelected = String(option === options[marked]);
  area.setAttribute("aria-activedescendant", options[marked].id);
  options[marked].scrollIntoView({ block: "nearest" });
}

/** @param {[string, string]} choice @param {number} place */
function optionOf([word, about], place) {
  const option = Object.assign(document.createElement("li"), { id: `choice-${place}` });
  option.role = "option";
  option.dataset.word = word;
  option.append(word, " ", Object.assign(document.createElement("small"), { textContent: about }));
  return option;
}

const offer = oneAtATime(async () => {
  const before = lineToCaret();
  const reply = await ask("complete", { ...names, before, asked });
  if (!isWanted || before !== lineToCaret()) return;
  if (!reply.choices?.length) return hide();
  typed = reply.typed;
  hasMoved = asked;
  list.replaceChildren(...reply.choices.map(optionOf));
  list.hidden = false;
  const caret = caretBox();
  const fitsBelow = caret.bottom + list.offsetHeight < (visualViewport?.height ?? innerHeight);
  list.style.top = `${fitsBelow ? caret.bottom + 2 : caret.top - list.offsetHeight - 2}px`;
  list.style.left = `${Math.max(0, Math.min(caret.left, innerWidth - list.offsetWidth - 8))}px`;
  list.dataset.before = before;
  mark(0);
});

/** @param {HTMLElement} option */
function take(option) {
  // More letters may have been typed since the list was made.
  const since = lineToCaret().length - (list.dataset.before ?? "").length;
  const end = area.selectionEnd;
  replace(option.dataset.word ?? "", end - typed.length - since, end);
}

area.addEventListener("input", (event) => {
  const { inputType, data } = /** @type {InputEvent} */ (event);
  if (inputType !== "insertText" && inputType !== "insertCompositionText") return close();
  if (/[^\p{L}\p{N}_]/u.test(data ?? "")) hide(); // the word that the list was for has ended
  isWanted = true;
  asked = false;
  offer();
});

area.addEventListener("keydown", (event) => {
  const { key } = event;
  if (event.isComposing || key === "Shift") return;
  if (key === " " && event.ctrlKey) {
    isWanted = asked = true;
    offer();
  } else if (!list.hidden && (key === "ArrowDown" || key === "ArrowUp")) {
    hasMoved = true;
    mark(marked + (key === "ArrowDown" ? 1 : -1));
  } else if (
    !list.hidden &&
    ((key === "Tab" && !event.shiftKey) || (key === "Enter" && hasMoved))
  ) {
    take(all("li", list)[marked]);
  } else {
    if (key.length > 1 && key !== "Unidentified") close();
    return;
  }
  event.preventDefault();
});

list.addEventListener("mousedown", (event) => {
  event.preventDefault(); // so that the text keeps the focus
  const option = /** @type {Element} */ (event.target).closest("li");
  if (option) take(option);
});
area.addEventListener("blur", close);
area.addEventListener("pointerdown", close);
byId("scroller").addEventListener("wheel", close, { passive: true });
