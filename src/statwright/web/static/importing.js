// The import form: its drop-downs for the chosen file's columns, and the progress of a long import.

import { element } from "./dom.js";
import { latest, request } from "./server.js";

const POLL_MILLISECONDS = 400;
// The controls that decide what the columns are. A change to one starts those after it afresh.
const OPENING = ["sheet", "header_row"];

const form = document.getElementById("import");
const chooser = form.querySelector("[type=file]");
const columns = document.getElementById("columns");
const pasted = document.getElementById("import-text");
const advance = document.getElementById("advance");
// One for the page, so that an import which is sent again is the same request.
const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
document.getElementById("ticket").append(element("input", { type: "hidden", name: "ticket", value: ticket }));

const showColumns = latest(async (isStale, chosen, focused) => {
  const [file] = chooser.files;
  if (!file) return;
  const given = [...chosen, ...["ruleset", "encoding"].map(setting)].filter(([, value]) => value);
  const query = new URLSearchParams([["name", file.name], ...given]);
  const { ok, content } = await request(`POST /api/import/columns?${query}`, file);
  if (isStale()) return;
  // After a refusal, another sheet or row can still be chosen.
  const choices = ok ? null : columns.querySelector(".fields");
  columns.replaceChildren(...[choices, content].filter(Boolean));
  if (focused) form.elements[focused]?.focus();
}, 100);

const setting = (name) => [name, form.elements[name]?.value];

form.addEventListener("input", ({ target }) => {
  const place = OPENING.indexOf(target.name);
  // Either a file or pasted text is sent: whichever was given last.
  if (target === pasted) {
    chooser.value = "";
    columns.replaceChildren();
  } else if (target === chooser) {
    pasted.value = "";
    columns.replaceChildren();
    showColumns([]);
  } else if (place >= 0 || ["ruleset", "encoding"].includes(target.name)) {
    columns.querySelector("fieldset")?.remove();
    showColumns(OPENING.slice(0, Math.max(place, 0) + 1).map(setting), place >= 0 && target.name);
  }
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
