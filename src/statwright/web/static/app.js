// Give the page's attributes their behavior. Listeners are on the document, so they outlive redraws.

import { build } from "./builder.js";
import { watchFight } from "./fight.js";
import { watchForecasts } from "./forecast.js";
import { press, preview, search, submit } from "./forms.js";
import { follow } from "./live.js";
import { dialog, dismiss, holdsWork, open } from "./overlay.js";
import { clearRefusals } from "./refusals.js";
import { guardTaps } from "./taps.js";
import { keepTicks, ticked } from "./ticks.js";

const CLICKS = {
  "[data-dialog]"(button) {
    const forTicked = button.hasAttribute("data-ticked");
    // One dialog may lead to another, which is for the same characters.
    if (!dialog.contains(button)) dialog.toggleAttribute("data-for-ticked", forTicked);
    open(button.dataset.dialog + (forTicked ? `?${ticked().map((id) => `who=${id}`).join("&")}` : ""));
  },
  "button[type=button][data-api]": press,
  "[data-close]": dismiss,
  "[data-select]": (input) => input.select(),
  "[data-another]"(button) {
    const pair = button.previousElementSibling.cloneNode(true);
    pair.querySelector("input").value = "";
    clearRefusals(pair);
    button.before(pair);
    pair.querySelector("select").focus();
  },
};

document.addEventListener("click", ({ target }) => {
  // A tap beside a dialog closes it, unless that could lose something typed.
  if (target === dialog && !dialog.dataset.typed) dialog.close();
  for (const [selector, act] of Object.entries(CLICKS)) {
    const element = target.closest(selector);
    if (element) act(element);
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.matches("[data-search]")) search(form);
  else submit(form, event.submitter);
});

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form");
  if (dialog.contains(target)) dialog.dataset.typed = "true";
  if (target.closest(".field")) clearRefusals(target.closest(".field"));
  if (form?.matches("[data-search]")) search(form);
  if (form?.matches("[data-preview]")) preview(form);
  // The best match is the first.
  if (form?.matches(".picker")) form.querySelector("[data-output=preview]").scrollTop = 0;
});

// The key is caught as well as the event, since a browser lets `cancel` be refused only once.
for (const kind of ["keydown", "cancel"]) {
  dialog.addEventListener(kind, (event) => {
    if ((kind === "keydown" && event.key !== "Escape") || !holdsWork()) return;
    event.preventDefault();
    dismiss();
  });
}
addEventListener("beforeunload", (event) => holdsWork() && event.preventDefault());

function previewDialog() {
  const form = dialog.querySelector("[data-preview]");
  if (form && dialog.open) preview(form);
}

dialog.addEventListener("shown", () => {
  delete dialog.dataset.typed;
  previewDialog();
});
document.getElementById("main").addEventListener("refreshed", previewDialog);

const builder = document.getElementById("builder");
if (builder) build(builder);
guardTaps();
keepTicks();
watchFight();
watchForecasts();
follow();
