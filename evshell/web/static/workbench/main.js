// Starts the workbench where this tab left off, or where its address says.

import { start } from "./files.js";
import { begin } from "./lessons.js";
import { follow } from "./links.js";
import { go, onClick } from "./page.js";
import { useKey } from "./requests.js";
import { place } from "./store.js";

/** What follows the `#`. It is then taken out, so that a reload does not act on it again. */
function fragment() {
  const fields = new URLSearchParams(location.hash.slice(1));
  history.replaceState(history.state, "", location.pathname + location.search);
  useKey(fields.get("key"));
  return fields;
}

/** @param {URLSearchParams} fields */
async function arrive(fields) {
  const { screen = "editor", lesson } = place();
  await start();
  const [link, named] = [fields.get("link"), fields.get("lesson")];
  if (named) begin(named);
  else if (screen === "lesson" && lesson) begin(lesson);
  else go(screen);
  if (link !== null) await follow(link);
}

onClick("[data-go]", ({ dataset }) => go(dataset.go ?? ""));
addEventListener("screen", () => place({ screen: document.body.dataset.screen ?? "" }));
addEventListener("hashchange", () => {
  const fields = fragment();
  // A key may be for a new run of the server, with another file.
  if (fields.has("key")) location.reload();
  else arrive(fields);
});
arrive(fragment());
