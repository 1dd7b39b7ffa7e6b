// Give the page's attributes their behavior. Listeners are on the document, so they outlive redraws.

import { build } from "./builder.js";
import { press, preview, search, submit } from "./forms.js";
import { follow } from "./live.js";
import { dialog, dismiss, holdsWork, open } from "./overlay.js";
import { clearRefusals } from "./refusals.js";
import { guardTaps } from "./taps.js";

const CLICKS = {
  "[data-dialog]"(button) {
    const ticked = button.hasAttribute("data-ticked") ? document.querySelectorAll("[data-who]:checked") : [];
    const query = [...ticked].map((box) => `who=${box.value}`).join("&");
    open(button.dataset.dialog + (query && `?${query}`));
  },
  "button[type=button][data-api]": press,
  "[data-close]": dismiss,
  "[data-select]": (input) => input.select(),
  "[data-tick-all]"(all) {
    for (const box of document.querySelectorAll(`#${all.dataset.tickAll} [data-who]`)) box.checked = all.checked;
  },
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

// In a long fight, the page follows the turn.
const acting = () => document.querySelector(".fighter[aria-current]");
let lastActing = acting();
document.getElementById("main").addEventListener("refreshed", () => {
  if (lastActing !== (lastActing = acting())) lastActing?.scrollIntoView({ block: "nearest" });
});

const builder = document.getElementById("builder");
if (builder) build(builder);
guardTaps();
follow();
