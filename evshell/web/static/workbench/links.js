// A link holds the rules and the case after its `#`, which a browser never sends to a host.

import { work } from "./bench.js";
import { MOST_BYTES, open } from "./files.js";
import { byId, onClick, tell } from "./page.js";

const FORMAT = 1;

async function share() {
  const { name, text, includes, answers, view, mode, subject } = work;
  const held = { format: FORMAT, name, text, includes, answers, view, mode, subject };
  const packed = new Blob([JSON.stringify(held)])
    .stream()
    .pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const safe = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const address = new URL(`#link=${safe}`, location.href).href;
  const field = /** @type {HTMLInputElement} */ (byId("address"));
  field.value = address;
  try {
    await navigator.clipboard.writeText(address);
    tell("copied");
  } catch {
    /** @type {HTMLDialogElement} */ (byId("link")).showModal();
    field.select();
  }
}

/** @param {string} packed */
async function unpacked(packed) {
  const letters = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(letters, (letter) => letter.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, next) {
      size += chunk.length;
      if (size > 2 * MOST_BYTES) throw new RangeError();
      next.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream.pipeThrough(limit)).json();
}

/** @param {any} link */
function isSound({ format, name, text, includes, answers, view, mode, subject }) {
  const pairs = Object.values(answers);
  const texts = [name, text, view, mode, subject, ...Object.values(includes), ...pairs.flat()];
  return (
    format === FORMAT &&
    [includes, answers].every((each) => Object.getPrototypeOf(each) === Object.prototype) &&
    pairs.every((pair) => Array.isArray(pair) && pair.length === 2) &&
    texts.every((each) => typeof each === "string")
  );
}

/** It opens as a piece of work of its own. @param {string} packed */
export async function follow(packed) {
  const link = await unpacked(packed)
    .then((found) => isSound(found) && found)
    .catch(() => null);
  if (!link) return tell("damaged", true);
  const { name, text, includes, answers, view, mode, subject } = link;
  open({ name, text, includes, answers, view, mode, subject });
}

onClick("#share", share);
