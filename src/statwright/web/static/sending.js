// Send one intent to the API, and show what came of it.

import { collect } from "./controls.js";
import { refresh } from "./live.js";
import { catchUp, dialog, seenBy, show, toast } from "./overlay.js";
import { ask } from "./questions.js";
import { clearRefusals, placeRefusal } from "./refusals.js";
import { NO_ANSWER, request } from "./server.js";
import { settled } from "./taps.js";
import { clearTicks } from "./ticks.js";

const CONFLICT = 409;
const busy = new WeakSet();
// By sender, the request that got no answer, and so may or may not have been carried out.
const unanswered = new WeakMap();

/**
 * One request at a time from each form or button. Resolves to whether it was carried out.
 * A sender that shows its own refusals gives `refused`.
 */
export async function send(sender, route, body, refused) {
  if (busy.has(sender)) return false;
  busy.add(sender);
  sender.ariaBusy = "true";
  const form = sender.closest("form:not([data-own])");
  const answer = await negotiate(sender, route, body);
  if (answer?.ok && sender.closest("[data-for-ticked]")) clearTicks();
  const next = answer?.ok && (answer.content.querySelector("[data-go]")?.getAttribute("href") ?? sender.dataset.then);
  if (next && next !== location.pathname) {
    dialog.close();
    settled().then(() => location.assign(next));
    return true;
  }
  await refresh();
  busy.delete(sender);
  sender.ariaBusy = null;
  if (answer && !answer.ok && refused) refused(answer.content);
  else if (answer) await report(sender, form, answer);
  return Boolean(answer?.ok);
}

/** Sends it again with the answer to each question that comes back. Null if one is put aside. */
async function negotiate(sender, route, body) {
  const intent = JSON.stringify([route, body]);
  const earlier = unanswered.get(sender);
  const key = earlier?.intent === intent ? earlier.key : crypto.getRandomValues(new Uint32Array(4)).join("-");
  const answers = [];
  const headers = { "idempotency-key": key, "statwright-seen": seenBy(sender) };
  for (;;) {
    const answer = await request(route, body, { ...headers, "statwright-answers": answers.join(" ") });
    unanswered.set(sender, answer.status === NO_ANSWER ? { intent, key } : null);
    if (!answer.content.querySelector("[data-question]")) return answer;
    const button = await ask(answer.content);
    if (!button) return null;
    answers.push(button.value);
    if (!button.formNoValidate) collect(button.form, body);
  }
}

async function report(sender, form, { ok, status, content }) {
  if (ok && content.querySelector("#dialog-title")) return show(content);
  const output = form?.querySelector("[data-output='']");
  if (form) clearRefusals(form);
  if (ok) for (const control of form?.querySelectorAll("[data-once] [name]") ?? []) control.value = "";
  if (output && (!ok || sender.matches("[data-stay], [data-upload]"))) {
    // The preview may have said the same already.
    form.querySelector("[data-output=preview] > .fault")?.remove();
    output.replaceChildren(ok ? content : placeRefusal(form, content));
    const refusal = form.querySelector(".refusal");
    // A conflict over one field, such as a name in use, is no sign that the form is stale.
    if (status === CONFLICT && dialog.contains(sender) && !refusal) await catchUp(output);
    return refusal ? refusal.scrollIntoView({ block: "center" }) : output.scrollIntoView({ block: "nearest" });
  }
  dialog.close();
  toast(content);
}
