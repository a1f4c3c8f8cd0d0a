// What every part of the workbench needs of the page. Its words all come from Python.

/** @typedef {{name: string, text: string, includes: Record<string, string>}} Rules */
/** @typedef {Record<string, [string, string]>} Answers what was chosen, and how surely */

/**
 * @type {{
 *   hosting: {runtime?: string}, first: Rules & {id: string}, startsOnFirst: boolean,
 *   fileKey: string | null, fresh: Rules, messages: Record<string, string>
 * }}
 */
export const setup = JSON.parse(document.body.dataset.setup ?? "");
const READING_TIME = 6000; // milliseconds
let timer = 0;

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector @param {ParentNode} root */
export function all(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** @param {string} selector @param {(element: HTMLElement) => unknown} act */
export function onClick(selector, act) {
  document.addEventListener("click", (event) => {
    const element = /** @type {Element} */ (event.target).closest(selector);
    if (element) act(/** @type {HTMLElement} */ (element));
  });
}

/** Shows one of the page's messages, or a sentence from Python, or none. @param {string} message */
export function tell(message = "", stays = false) {
  const [line] = all("#messages p");
  line.textContent = setup.messages[message] ?? message;
  line.hidden = !message;
  clearTimeout(timer);
  if (!stays) timer = setTimeout(() => tell("", true), READING_TIME);
}

// A message that stays would cover what the user turns to next.
addEventListener("pointerdown", () => isTelling("loading") || tell());

/** @param {string} message */
export function isTelling(message) {
  return byId("messages").textContent === setup.messages[message];
}

/** @param {string} screen */
export function go(screen) {
  document.body.dataset.screen = screen;
  all("main")[0].scrollTop = 0;
  const tab = screen === "lesson" ? "lessons" : screen;
  for (const button of all("[data-go]")) {
    button.ariaCurrent = button.dataset.go === tab ? "page" : null;
  }
  dispatchEvent(new Event("screen"));
}

/**
 * Gives a function that runs `task`. Calls that come while it runs make one more run between them.
 * @param {() => Promise<unknown>} task
 */
export function oneAtATime(task) {
  let isRunning = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    while (isDue) {
      isDue = false;
      await task().catch(reportError);
    }
    isRunning = false;
  };
}

/**
 * Changes only what differs, so that the focus, a drag and the scroll all stay.
 * @param {Element} element @param {string} html
 */
export function fill(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  patchChildren(element, template.content);
}

/** @param {Node} old @param {Node} fresh */
function patchChildren(old, fresh) {
  const had = [...old.childNodes];
  const wanted = [...fresh.childNodes];
  for (const extra of had.slice(wanted.length)) extra.remove();
  for (const [place, node] of wanted.entries()) {
    const own = had[place];
    if (!own) old.appendChild(node);
    else if (own instanceof Element && node instanceof Element && own.tagName === node.tagName) {
      patch(own, node);
    } else if (!own.isEqualNode(node)) own.replaceWith(node);
  }
}

/** @param {Element} old @param {Element} fresh */
function patch(old, fresh) {
  const isField = old instanceof HTMLInputElement || old instanceof HTMLSelectElement;
  const { value } = /** @type {HTMLInputElement} */ (fresh);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
  if (isField && old.value !== value) old.value = value;
}
