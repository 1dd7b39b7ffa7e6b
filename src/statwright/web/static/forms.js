// Send forms and buttons to the API. The attributes are described in docs/web.md.

import { refresh } from "./live.js";
import { isChanged } from "./morph.js";
import { catchUp, dialog, show, toast } from "./overlay.js";
import { latest, request } from "./server.js";

const CONFLICT = 409;
const busy = new WeakSet();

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
  for (const pair of root.querySelectorAll("[data-pair]")) {
    const [key, amount] = pair.children;
    if (amount.value.trim()) put(body, pair.dataset.pair + key.value, amount.value);
  }
  return body;
}

function put(body, name, value) {
  const [, part, key] = name.match(/^([^:]*):?(.*)$/);
  body[part] = key ? { ...body[part], [key]: value } : value;
}

function fixedBody(element) {
  return JSON.parse(element.dataset.body ?? "{}");
}

export async function submit(form, button) {
  if (form.dataset.upload) {
    const [file] = form.querySelector("[type=file]").files;
    const query = new URLSearchParams({ name: file.name });
    const given = collect(form, button?.name ? { [button.name]: button.value } : {});
    for (const [name, value] of Object.entries(given)) for (const item of [value].flat()) query.append(name, item);
    return send(form, `POST ${form.dataset.upload}?${query}`, file);
  }
  const route = button?.dataset.api ?? form.dataset.api;
  if (!route) return;
  const body = collect(form, fixedBody(form));
  if (button?.name) put(body, button.name, button.value);
  return send(form, route, body);
}

export function press(button) {
  return send(button, button.dataset.api, fixedBody(button));
}

/** One request at a time from each form or button, so that a double tap acts once. */
export async function send(sender, route, body) {
  if (busy.has(sender)) return;
  busy.add(sender);
  sender.ariaBusy = "true";
  const output = sender.closest("form:not([data-own])")?.querySelector("[data-output='']");
  const { ok, status, content } = await request(route, body);
  const next = ok && (content.querySelector("[data-go]")?.getAttribute("href") ?? sender.dataset.then);
  if (next && next !== location.pathname) return location.assign(next);
  await refresh();
  busy.delete(sender);
  sender.ariaBusy = null;

  if (ok && content.querySelector("#dialog-title")) return show(content);
  if (output && (!ok || sender.matches("[data-stay], [data-upload]"))) {
    output.replaceChildren(content);
    if (status === CONFLICT && dialog.contains(sender) && body.revision) await catchUp(output);
    return output.scrollIntoView({ block: "nearest" });
  }
  dialog.close();
  toast(content);
}

export const preview = latest(async (isStale, form) => {
  const output = form.querySelector("[data-output=preview]");
  if (!form.checkValidity()) return output.replaceChildren();
  const { content } = await request(form.dataset.preview, collect(form, fixedBody(form)));
  if (!isStale()) output.replaceChildren(content);
}, 100);

/** The form's values become the page's address, and the page follows. */
export const search = latest((isStale, form) => {
  const given = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `${form.action}?${new URLSearchParams(given)}`);
  refresh();
}, 250);
