// A worker that runs evshell's own Python on Pyodide. Its first message says where the files are,
// and each later one holds the body of a request, such as a form's fields.

/** @param {URL} address */
async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return response;
}

/** @param {string} hosting @returns {Promise<(fields: string) => string>} */
async function start(hosting) {
  const app = new URL("./", import.meta.url);
  const runtime = new URL(`../${JSON.parse(hosting).runtime}/`, app);
  const archives = [new URL("libraries.zip", runtime), new URL("evshell.zip", app)];
  const [pyodide, rules, ...packages] = await Promise.all([
    loadPython(runtime),
    download(new URL("rules.txt", app)).then((response) => response.text()),
    ...archives.map(async (address) => (await download(address)).arrayBuffer()),
  ]);
  for (const archive of packages) {
    pyodide.unpackArchive(archive, "zip", { extractDir: "/home/pyodide" });
  }
  return pyodide.pyimport("evshell.web.browser").start(rules, hosting);
}

/** @param {URL} runtime */
async function loadPython(runtime) {
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    import(`${runtime}pyodide.js`),
    import(`${runtime}pyodide.asm.js`),
  ]);
  return loadPyodide({ indexURL: runtime.href, createPyodideModule });
}

self.onmessage = async (first) => {
  try {
    const respond = await start(first.data);
    self.onmessage = (event) => {
      let page = "";
      try {
        page = respond(event.data);
      } finally {
        event.ports[0].postMessage(page);
      }
    };
    postMessage(true);
  } catch (error) {
    console.error(error);
    postMessage(false);
  }
};
