// In the worker: start Pyodide, and give it the app.

import { DATA } from "./folder.js";

const root = new URL("../../", import.meta.url).href;
const PACKAGES = "/packages";
const PROGRESS_STEPS = 25;
const FILE_HEADER = 0x04034b50;

/** `tell` reports to the shell. Gives Pyodide's file system and a `statwright.browser` Bridge. */
export async function startPython(site, tell) {
  const paths = [`${site.python}/pyodide.asm.wasm`, `${site.python}/standard.pack`, `${site.python}/start.pack`, `${site.own}/statwright.pack`];
  const [wasm, ...packs] = await download(paths, site.sizes, (share) => tell("started", share));
  const [standard, ...packages] = await Promise.all(packs.map(inflate));
  const { loadPyodide } = await import(`${root}${site.python}/pyodide.mjs`);
  // Pyodide would fetch these itself, with no progress, and would wait for ever if one failed.
  const ready = { "pyodide.asm.wasm": typed(wasm), "python_stdlib.zip": new Response(standard) };
  const plainFetch = fetch;
  globalThis.fetch = async (url, options) => ready[String(url).split("/").pop()] ?? plainFetch(url, options);
  const pyodide = await loadPyodide();
  globalThis.fetch = plainFetch;
  for (const each of packages) unzip(each, pyodide.FS);
  pyodide.pyimport("sys").path.append(PACKAGES);

  function fetchNow(path) {
    tell("fetching", path.match(/^python-.*\/(\w+)\.pack$/)?.[1] ?? "the app's files");
    const bytes = readNow(root + path);
    tell("fetching", null);
    return bytes;
  }

  const bridge = pyodide.pyimport("statwright.browser").start(JSON.stringify(site), DATA, fetchNow);
  return { disk: pyodide.FS, bridge };
}

/** Python cannot wait for a promise in the middle of its work. Undefined if it cannot be had. */
export function readNow(url) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  try {
    request.open("GET", url, false);
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? new Uint8Array(request.response) : undefined;
}

/** Their responses, once all have come whole. `progress` is told the share that has. */
function download(paths, sizes, progress) {
  const total = paths.reduce((sum, path) => sum + sizes[path], 0);
  let [done, told] = [0, 0];

  async function one(path) {
    const response = await fetch(root + path);
    if (!response.ok) throw new Error();
    const reader = response.clone().body.getReader();
    for (let piece; !(piece = await reader.read()).done; ) {
      const share = Math.floor((PROGRESS_STEPS * (done += piece.value.length)) / total) / PROGRESS_STEPS;
      if (share > told) progress((told = share));
    }
    return response;
  }

  return Promise.all(paths.map(one)).catch(() => Promise.reject(new Error("A part of the app could not be fetched. Check that you are online.")));
}

/** Some hosts do not know its type. A browser keeps compiled code only for a host's own response. */
function typed(wasm) {
  const type = "application/wasm";
  return wasm.headers.get("content-type") === type ? wasm : new Response(wasm.body, { headers: { "content-type": type } });
}

function inflate({ body }) {
  return new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** The files of a pack are not compressed, so each lies just after its header. */
function unzip(buffer, disk) {
  const view = new DataView(buffer);
  for (let at = 0; view.getUint32(at, true) === FILE_HEADER; ) {
    const [size, nameLength] = [view.getUint32(at + 22, true), view.getUint16(at + 26, true)];
    const path = `${PACKAGES}/${new TextDecoder().decode(new Uint8Array(buffer, at + 30, nameLength))}`;
    at += 30 + nameLength + view.getUint16(at + 28, true);
    disk.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    disk.writeFile(path, new Uint8Array(buffer, at, size), { canOwn: true });
    at += size;
  }
}
