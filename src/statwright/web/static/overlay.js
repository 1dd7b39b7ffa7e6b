// What appears over the page: the one dialog, and passing messages.

import { element } from "./dom.js";
import { defaultOf, isChanged, morphChildren } from "./morph.js";
import { confirmDiscard } from "./questions.js";
import { note, request } from "./server.js";

const TOAST_MILLISECONDS = 6000;
const MOST_TOASTS = 2;

export const dialog = document.getElementById("dialog");
const toasts = document.getElementById("toasts");
let source = null;
// The revision of the campaign that the dialog was drawn from, or an earlier one.
let drawnFrom = "";

const pageRevision = () => document.getElementById("main").dataset.revision;

/** What the person had seen when they used this control. */
export function seenBy(sender) {
  return dialog.contains(sender) ? drawnFrom : pageRevision();
}

export function toast(content) {
  if (!content.textContent.trim()) return;
  const box = element("div", { className: "toast" }, content);
  toasts.append(box);
  while (toasts.children.length > MOST_TOASTS) toasts.firstChild.remove();
  setTimeout(() => box.remove(), TOAST_MILLISECONDS + 20 * box.textContent.length);
}

export function show(content, revision = pageRevision()) {
  drawnFrom = revision;
  dialog.replaceChildren(content);
  if (!dialog.open) dialog.showModal();
  // On a phone, focus in a field would raise the keyboard over the buttons.
  const field = matchMedia("(pointer: fine)").matches && (dialog.querySelector("[required]") ?? dialog.querySelector("input, select, textarea"));
  (field || dialog.querySelector("h1")).focus();
  dialog.dispatchEvent(new Event("shown"));
}

/** Whether closing the dialog would lose writing, or corrections. An amount is soon typed again. */
export function holdsWork() {
  const controls = dialog.querySelectorAll("textarea, [data-changes] :is(input, select)");
  return dialog.open && [...controls].some(isChanged);
}

export async function dismiss() {
  if (!holdsWork() || (await confirmDiscard())) dialog.close();
}

/** A dialog about the builder's draft is sent the recipe. */
export async function open(path, recipe) {
  const revision = pageRevision();
  const { ok, content } = await request(`${recipe ? "POST" : "GET"} ${path}`, recipe);
  if (!ok) {
    dialog.close();
    return toast(content);
  }
  source = path;
  show(content, revision);
}

/** After a conflict: take in the newer values, keep what was typed, and say where they collide. */
export async function catchUp(output) {
  const revision = pageRevision();
  const { ok, content } = await request(`GET ${source}`);
  // What the form was about may have gone.
  if (!ok) return output.replaceChildren(content);
  const typed = [...dialog.querySelectorAll("input[id], select[id], textarea[id]")].filter(isChanged);
  const before = typed.map(defaultOf);
  morphChildren(dialog, content);
  drawnFrom = revision;
  typed.forEach((old, place) => {
    // A field that came or went above it may have had it drawn afresh.
    const control = document.getElementById(old.id);
    if (!control) return;
    if (control !== old) Object.assign(control, { value: old.value, checked: old.checked });
    if (defaultOf(control) === before[place]) return;
    const label = control.labels[0].textContent.trim();
    output.append(note(`Saving again replaces this newer value of ${label}: ${defaultOf(control)}`, "note prose"));
  });
}
