// A service worker that keeps a published site on the device. `publish` fills in the next line.
const SITE = { version: "", files: [""] };

const PATIENCE = 3000; // milliseconds to wait for a newer first page, on a poor connection
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const root = worker.registration.scope;
// Several sites may share one host, each under a path of its own.
const prefix = `evshell ${root} `;
const store = prefix + SITE.version;
const files = new Set(SITE.files.map((name) => root + name));

async function keep() {
  const cache = await caches.open(store);
  // A file's folder is named after its contents, so a copy from an earlier version will do.
  const copies = [...files].map(async (address) => {
    const kept = await caches.match(address);
    await (kept ? cache.put(address, kept) : cache.add(address));
  });
  await Promise.all(copies);
  const page = await fetch(`${root}index.html`, { cache: "reload" });
  if (!page.ok) throw new Error(`index.html: ${page.status}`);
  // A host may redirect `index.html`, and a browser will not show a kept redirection.
  await cache.put(root, new Response(await page.blob(), { headers: page.headers }));
  await worker.skipWaiting();
}

async function dropEarlierVersions() {
  for (const name of await caches.keys()) {
    if (name.startsWith(prefix) && name !== store) await caches.delete(name);
  }
  await worker.clients.claim();
}

/** The newest if it can be had, so that new rules are used at once. @param {Request} request */
async function firstPage(request) {
  const kept = await caches.match(root, { cacheName: store });
  if (!kept) return fetch(request);
  const options = {
    cache: /** @type {const} */ ("no-cache"),
    signal: AbortSignal.timeout(PATIENCE),
  };
  const newest = await fetch(root, options).catch(() => undefined);
  return newest?.ok && !newest.redirected ? newest : kept;
}

worker.addEventListener("install", (event) => event.waitUntil(keep()));
worker.addEventListener("activate", (event) => event.waitUntil(dropEarlierVersions()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.split(/[?#]/)[0];
  if (address === root || address === `${root}index.html`) {
    event.respondWith(firstPage(request));
  } else if (files.has(address)) {
    event.respondWith(caches.match(address).then((kept) => kept ?? fetch(request)));
  }
});
