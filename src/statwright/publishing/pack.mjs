// Run one job of browser/pack.py in Pyodide, under Node.js.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [job, runtime, given, out] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const pyodide = await loadPyodide();
for (const [name, folder] of Object.entries({ runtime, given, out })) pyodide.mountNodeFS(`/${name}`, folder);
try {
  pyodide.runPython(`${readFileSync(new URL("../browser/pack.py", import.meta.url))}\npack_${job}()`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
