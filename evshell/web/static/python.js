// Starts evshell's own Python in a worker, for a published site.

/** @param {string} hosting JSON that says where the files are */
export function startPython(hosting) {
  const worker = new Worker(new URL("engine.js", import.meta.url), { type: "module" });
  const ready = new Promise((resolve, reject) => {
    worker.onmessage = (event) => (event.data ? resolve(true) : reject());
    worker.onerror = reject;
    worker.postMessage(hosting);
  }).then(() => {
    document.documentElement.classList.add("ready");
    // Only now, so that the copy for offline use comes from the cache, not a second download.
    navigator.serviceWorker?.register("offline.js").catch(console.warn);
  });

  /** The body of the reply. @param {string} body @returns {Promise<string>} */
  async function ask(body) {
    await ready;
    const { port1, port2 } = new MessageChannel();
    worker.postMessage(body, [port2]);
    return new Promise((resolve) => {
      port1.onmessage = (event) => resolve(event.data);
    });
  }

  return { ready, ask, stop: () => worker.terminate() };
}
