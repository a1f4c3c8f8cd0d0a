// Sends the page's form without leaving the page, to the server or to the engine in a worker.
// Every word and figure comes from Python. The answers are kept in the tab's own history entry,
// so that Back and Reload lose nothing, and no address ever holds them.

import { startPython } from "./python.js";

const PATIENCE = 400; // milliseconds, before the visitor is told that work is going on

/** @typedef {(fields: string) => Promise<string>} Ask */

const hosting = document.body.dataset.engine;
let isLoading = Boolean(hosting);
let latest = 0; // the number of the last request, so that an overtaken reply is dropped
let isLeaving = false;
const ask = hosting ? startEngine(hosting) : askServer;

/** @type {Ask} */
async function askServer(fields) {
  const response = await fetch("./", { method: "POST", body: new URLSearchParams(fields) });
  return response.text();
}

/** @param {string} hosting @returns {Ask} */
function startEngine(hosting) {
  const python = startPython(hosting);
  python.ready.then(
    () => {
      isLoading = false;
    },
    () => tell("failed"),
  );
  return python.ask;
}

function form() {
  return /** @type {HTMLFormElement} */ (document.getElementById("page"));
}

/** Shows one of the page's messages, or none. @param {string} [name] */
function tell(name) {
  for (const message of document.querySelectorAll("#messages p")) {
    message.toggleAttribute("hidden", message.id !== name);
  }
}

/** @param {HTMLElement | null} [button] */
function fieldsOf(button) {
  const pairs = [...new FormData(form(), button)].map(([name, value]) => [name, String(value)]);
  return new URLSearchParams(pairs);
}

/** The fields that would show this screen again, as it is now filled in. */
function current() {
  const fields = fieldsOf();
  fields.set("go", fields.get("here") ?? "guide");
  return fields.toString();
}

/** Whether the next page is now shown. @param {string} fields */
async function show(fields) {
  const request = ++latest;
  const timer = setTimeout(() => tell(isLoading ? "loading" : "working"), PATIENCE);
  form().ariaBusy = "true";
  const html = await ask(fields).catch(() => "");
  clearTimeout(timer);
  if (request !== latest) return false;
  const next = new DOMParser().parseFromString(html, "text/html");
  const page = next.getElementById("page");
  form().ariaBusy = null;
  tell(page ? undefined : "failed");
  if (!page) return false;
  form().replaceWith(page);
  document.title = next.title;
  return true;
}

/** @param {string} fields */
async function restore(fields) {
  // Until it is restored, the page that is shown has other answers, and must not be used.
  form().inert = true;
  if (await show(fields)) document.getElementById("heading")?.focus({ preventScroll: true });
}

/** Shows the questions that an answer has opened, and keeps the visitor's place. */
async function refreshChecklist() {
  const fields = current();
  const request = latest;
  const html = await ask(fields).catch(() => "");
  if (request !== latest || fields !== current()) return;
  const page = new DOMParser().parseFromString(html, "text/html").getElementById("page");
  /** @param {ParentNode} root */
  const asked = (root) => [...root.querySelectorAll(".row > p")].map((text) => text.id).join();
  if (!page || asked(page) === asked(form())) return;
  const focused = document.activeElement?.getAttribute("name") ?? "";
  const wanted = searchField()?.value ?? "";
  form().replaceWith(page);
  history.replaceState(current(), "");
  const field = searchField();
  if (field) field.value = wanted;
  search();
  const same = `[name="${CSS.escape(focused)}"]:is(:checked, :not([type=radio]))`;
  /** @type {HTMLElement | null} */ (page.querySelector(same))?.focus({ preventScroll: true });
}

function searchField() {
  return /** @type {HTMLInputElement | null} */ (document.getElementById("search"));
}

/** @param {string} text */
function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

function search() {
  const words = folded(searchField()?.value ?? "").split(/\s+/);
  let found = false;
  for (const group of document.querySelectorAll(".group")) {
    const title = group.querySelector("h2")?.textContent ?? "";
    for (const row of group.querySelectorAll(".row")) {
      const text = folded(`${title} ${row.firstElementChild?.textContent}`);
      row.toggleAttribute("hidden", !words.every((word) => text.includes(word)));
    }
    const matches = Boolean(group.querySelector(".row:not([hidden])"));
    group.toggleAttribute("hidden", !matches);
    found ||= matches;
  }
  document.getElementById("no-match")?.toggleAttribute("hidden", found);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isLeaving) return;
  isLeaving = true;
  event.submitter?.classList.add("pressed");
  history.replaceState(current(), "");
  if (await show(fieldsOf(event.submitter).toString())) {
    history.pushState(current(), "");
    scrollTo(0, 0);
    const mistake = /** @type {HTMLElement | null} */ (form().querySelector("[aria-invalid]"));
    (mistake ?? document.getElementById("heading"))?.focus({ preventScroll: !mistake });
  }
  event.submitter?.classList.remove("pressed");
  isLeaving = false;
});

document.addEventListener("input", (event) => {
  if (event.target === searchField()) search();
  else history.replaceState(current(), "");
});

document.addEventListener("change", (event) => {
  if (event.target !== searchField() && document.getElementById("growing")) refreshChecklist();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target === searchField()) event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (event.target === document.getElementById("print")) print();
});

addEventListener("popstate", (event) => restore(event.state ?? ""));

document.documentElement.classList.add("script");
if (typeof history.state === "string") restore(history.state);
