// Send forms and buttons to the API. The attributes are described in docs/architecture.md.

import { collect, put } from "./controls.js";
import { refresh } from "./live.js";
import { clearRefusals, placeRefusal } from "./refusals.js";
import { send } from "./sending.js";
import { latest, note, request } from "./server.js";

function fixedBody(element) {
  return JSON.parse(element.dataset.body ?? "{}");
}

export async function submit(form, button) {
  if (form.dataset.upload) return upload(form, button);
  const route = button?.dataset.api ?? form.dataset.api;
  if (!route) return;
  const body = collect(form, fixedBody(form));
  if (button?.name) put(body, button.name, button.value);
  return send(form, route, body);
}

export function press(button) {
  const fields = button.dataset.with && document.querySelector(button.dataset.with);
  return send(button, button.dataset.api, fields ? collect(fields, fixedBody(button)) : fixedBody(button));
}

async function upload(form, button) {
  const chooser = form.querySelector("[type=file]");
  const file = chooser.files[0] ?? new File([form.querySelector("[data-pasted]").value], "pasted.md");
  if (!chooser.files.length && !file.size) {
    chooser.focus();
    return form.querySelector("[data-output]").replaceChildren(note("Choose a file, or paste some text.", "note"));
  }
  // A browser will not read a file that has been changed or moved since it was chosen.
  const data = await file.arrayBuffer().catch(() => null);
  if (!data) {
    chooser.value = "";
    chooser.focus();
    return form.querySelector("[data-output]").replaceChildren(note(`${file.name} has changed since you chose it. Choose it again.`, "note"));
  }
  const query = new URLSearchParams({ name: file.name });
  const given = collect(form, button?.name ? { [button.name]: button.value } : {});
  for (const [name, value] of Object.entries(given)) for (const item of [value].flat()) query.append(name, item);
  return send(form, `POST ${button?.dataset.upload ?? form.dataset.upload}?${query}`, new Blob([data]));
}

// The forms whose refusals came from a preview. One from pressing the button outlasts the next preview.
const doubted = new WeakSet();

export const preview = latest(async (isStale, form) => {
  const output = form.querySelector("[data-output=preview]");
  const choosing = [...form.querySelectorAll("[data-count]")].some((set) => set.querySelectorAll(":checked").length < set.dataset.count);
  if (choosing || !form.checkValidity()) {
    if (doubted.delete(form)) clearRefusals(form);
    return output.replaceChildren();
  }
  const { ok, content } = await request(form.dataset.preview, collect(form, fixedBody(form)));
  if (isStale()) return;
  if (doubted.delete(form) || !ok) clearRefusals(form);
  if (!ok) {
    doubted.add(form);
    // The button may have said the same already.
    form.querySelector("[data-output=''] > .fault")?.remove();
  }
  output.replaceChildren(ok ? content : placeRefusal(form, content));
}, 100);

/** The form's values become the page's address, and the page follows. */
export const search = latest((isStale, form) => {
  const given = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `${form.action}?${new URLSearchParams(given)}`);
  refresh();
}, 250);
