// Put each part of a refusal beside the field that it is about.

import { element } from "./dom.js";

/** Returns what is left of the refusal: the parts that are about no field of this form. */
export function placeRefusal(form, content) {
  const fault = content.querySelector(".fault");
  const parts = [...content.querySelectorAll("[data-about]")];
  const placed = parts.map((part) => place(form, part)).filter(Boolean);
  if (placed.length && placed.length === parts.length) fault.remove();
  return content;
}

export function clearRefusals(within) {
  for (const each of within.querySelectorAll(".refusal")) {
    const control = each.parentElement.querySelector("[aria-errormessage]");
    // A redraw may have taken the marks off already.
    control?.removeAttribute("aria-invalid");
    control?.removeAttribute("aria-errormessage");
    each.remove();
  }
}

function place(form, part) {
  const key = part.dataset.about;
  if (!key) return null;
  const controls = [...form.querySelectorAll(".field [name]")];
  const named = (control) => control.name.replace(/\[.*\]$/, "");
  const amounts = [...form.querySelectorAll(".pair input")];
  const control =
    amounts.findLast((each) => each.value.trim() && (each.parentElement.dataset.deed ?? each.previousElementSibling.value) === key) ??
    [`:${key}`, `:effect.${key}`].map((end) => controls.find((each) => named(each).endsWith(end))).find(Boolean) ??
    controls.find((each) => named(each) === key || each.name.endsWith(`[${key}]`));
  if (!control) return null;
  const field = control.closest(".field, .pair");
  // Only the form knows what it calls the parts of a request.
  part.querySelector("[data-label]")?.replaceChildren(control.closest(".field").querySelector("label, legend").textContent.trim());
  const id = `${control.id || control.name || key}-refusal`;
  field.append(element("small", { id, className: "refusal bad", role: "alert" }, part.dataset.brief ?? part.textContent));
  control.ariaInvalid = "true";
  control.setAttribute("aria-errormessage", id);
  field.closest("details")?.setAttribute("open", "");
  part.remove();
  return control;
}
