// Read a form's controls into a request's JSON.

import { isChanged } from "./morph.js";

export function valueOf(control) {
  if (control.matches("[data-lines]")) return control.value.split("\n").filter((line) => line.trim());
  return control.type === "checkbox" ? control.checked : control.value;
}

/** The name that a control is sent under. */
export function nameOf(control) {
  return control.name.replace(/\[.*\]$/, "[]");
}

/** A box counts if it is ticked, unless it stands for "none". */
export function listOf(controls) {
  const counts = (each) => !each.matches("[type=checkbox], [type=radio]") || (each.checked && each.value);
  return controls.filter(counts).map((each) => each.value);
}

/** The named controls within `root`, laid over `body`. Blanks and defaults are left out. */
export function collect(root, body = {}) {
  const onlyChanges = root.hasAttribute("data-changes");
  const controls = [...root.querySelectorAll(":is(input, select, textarea)[name]")];
  for (const name of new Set(controls.map(nameOf))) {
    const group = controls.filter((control) => nameOf(control) === name);
    if (onlyChanges && !group.some(isChanged)) continue;
    const [first] = group;
    if (name.endsWith("[]")) {
      const list = listOf(group);
      if (onlyChanges || list.length) put(body, name.slice(0, -2), list);
    } else {
      const value = valueOf(group.find((each) => each.checked) ?? first);
      if (onlyChanges || !["", first.dataset.default].includes(String(value))) put(body, name, value);
    }
  }
  const amounts = new Map();
  for (const pair of root.querySelectorAll("[data-pair]")) {
    const [key, amount] = pair.children;
    const name = pair.dataset.pair + key.value;
    if (!amount.value.trim()) continue;
    // The value may have a row already, or a field of its own.
    amounts.set(name, sum(amounts.get(name) ?? controls.find((each) => each.name === name)?.value, amount.value));
    put(body, name, amounts.get(name));
  }
  for (const deed of root.querySelectorAll("[data-deed]")) {
    const [action, amount] = deed.children;
    const params = { [action.selectedOptions[0].dataset.param]: amount.value };
    if (amount.value.trim()) put(body, deed.dataset.deed, { action: action.value, params });
  }
  return body;
}

function sum(first, second) {
  const terms = [first, second].map((each) => each?.trim().replace(/^\+/, ""));
  if (!terms[0]) return second;
  const areWhole = terms.every((each) => /^-?\d+$/.test(each));
  return areWhole ? String(BigInt(terms[0]) + BigInt(terms[1])) : `(${terms[0]}) + (${terms[1]})`;
}

export function put(body, name, value) {
  const [, part, key] = name.match(/^([^:]*):?(.*)$/);
  body[part] = key ? { ...body[part], [key]: value } : value;
}
