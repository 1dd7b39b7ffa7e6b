// The import form: its drop-downs for the chosen file's columns, and the progress of a long import.

import { latest, request } from "./server.js";

const POLL_MILLISECONDS = 400;
// The controls that decide what the columns are.
const OPENING = ["ruleset", "encoding", "sheet"];

const form = document.getElementById("import");
const chooser = form.querySelector("[type=file]");
const columns = document.getElementById("columns");
const advance = document.getElementById("advance");
// One for the page, so that an import which is sent again is the same request.
const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
document.getElementById("ticket").append(Object.assign(document.createElement("input"), { type: "hidden", name: "ticket", value: ticket }));

const showColumns = latest(async (isStale) => {
  const [file] = chooser.files;
  if (!file || !form.elements.ruleset.value) return;
  const given = OPENING.map((name) => [name, form.elements[name].value]).filter(([, value]) => value);
  const query = new URLSearchParams([["name", file.name], ...given]);
  const { ok, content } = await request(`POST /api/import/columns?${query}`, file);
  // If the file cannot be read, the import will say why.
  if (ok && !isStale()) columns.replaceChildren(content);
}, 100);

form.addEventListener("input", ({ target }) => {
  if (target !== chooser && !OPENING.includes(target.name)) return;
  columns.replaceChildren();
  showColumns();
});

const isBusy = () => form.ariaBusy === "true";

new MutationObserver(async () => {
  advance.replaceChildren();
  while (isBusy()) {
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
    const answer = isBusy() && (await request(`GET /api/import/progress?ticket=${ticket}`));
    if (answer.ok && isBusy()) advance.replaceChildren(answer.content);
  }
}).observe(form, { attributeFilter: ["aria-busy"] });
