// The builder's entries. Their dialogs are a sheet's, but change the recipe and not a character.

import { collect } from "./controls.js";
import { preview } from "./forms.js";
import { dialog, open } from "./overlay.js";
import { clearRefusals, placeRefusal } from "./refusals.js";
import { request } from "./server.js";

const plainly = (name) => name.trim().replace(/\s+/g, " ").toLowerCase();

/** `whole` gives the recipe as it stands, and `keep` takes its new entries. */
export function followPicks(whole, keep) {
  let turn = Promise.resolve();
  const placeOf = (name) => whole().entries.findIndex((each) => plainly(each.name) === plainly(name));

  function tellPreview() {
    const form = dialog.querySelector("[data-preview]");
    if (!form) return;
    form.dataset.body = JSON.stringify({ ...JSON.parse(form.dataset.body), draft: whole() });
    preview(form);
  }

  async function pick(sender) {
    if (!dialog.open) return;
    const form = sender.closest("form");
    const { draft, ...fixed } = JSON.parse(sender.dataset.body);
    const picked = sender === form ? collect(form, fixed) : fixed;
    const entries = [...whole().entries];
    const place = sender.dataset.pick === "change" ? placeOf(picked.name) : entries.length;
    entries[place] = { ...entries[place], ...picked, fields: { ...entries[place]?.fields, ...picked.fields } };
    const { ok, content } = await request("POST /api/drafts", { ...whole(), entries });
    const refusal = ok ? content.getElementById(`refused-entry-${place}`)?.content : content;
    clearRefusals(form);
    form.querySelector("[data-output='']").replaceChildren(refusal ? placeRefusal(form, refusal) : "");
    if (refusal) return form.querySelector("[data-output=preview] > .fault")?.remove();
    keep(entries);
    if (sender.matches("[data-stay]")) tellPreview();
    else dialog.close();
  }

  // One at a time, so that each is tried with those before it.
  const queue = (sender) => (turn = turn.then(() => pick(sender)));

  dialog.addEventListener("shown", tellPreview);
  dialog.addEventListener("submit", ({ target }) => target.matches("[data-pick]") && queue(target));
  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-draft-dialog]")) open(target.dataset.draftDialog, whole());
    else if (target.matches("button[data-pick]")) queue(target);
    else if (target.matches("[data-unpick]")) {
      const place = placeOf(target.dataset.unpick);
      keep(whole().entries.filter((_, each) => each !== place));
      dialog.close();
    }
  });
}
