// The builder keeps a recipe, and the server draws what it comes to.

import { collect, listOf, nameOf, send, valueOf } from "./forms.js";
import { defaultOf, morphChildren } from "./morph.js";
import { toast } from "./overlay.js";
import { latest, request } from "./server.js";

const VALUES = "values:";

export function build(form) {
  const recipe = JSON.parse(form.dataset.recipe);
  const scores = () => [...form.querySelectorAll("[data-score]")];
  const keyOf = (control) => control.name.slice(VALUES.length).replace("[]", "");
  // Scores are kept apart, as one method's are no use to another.
  let typedScores = {};
  const details = {};
  const whole = () => ({ ...recipe, name: form.querySelector("[name=name]").value, values: { ...details, ...typedScores } });

  const redraw = latest(async (isStale) => {
    const { ok, content } = await request("POST /api/drafts", whole());
    if (isStale()) return;
    if (ok) draw(content);
    else toast(content);
  }, 80);

  function draw(content) {
    const typing = document.activeElement.matches("input, textarea") && document.activeElement;
    const text = typing && typing.value;
    morphChildren(form, content);
    if (forgetHidden()) return redraw();
    const { values } = whole();
    for (const control of form.querySelectorAll(`[name^="${VALUES}"]:not([type=checkbox])`)) {
      const typed = control.readOnly ? undefined : values[keyOf(control)];
      const value = control === typing ? text : (typed ?? defaultOf(control));
      if (control.value !== value) control.value = value;
    }
  }

  /** What was typed under another method could not be corrected, as its field is gone. */
  function forgetHidden() {
    const shown = new Set([...form.querySelectorAll(`[name^="${VALUES}"]:not([data-score])`)].map(keyOf));
    const hidden = Object.keys(details).filter((key) => !shown.has(key));
    for (const key of hidden) delete details[key];
    return hidden.length > 0;
  }

  function startOver() {
    typedScores = {};
    recipe.moves = [];
  }

  function set(values, control, value) {
    if (value === "" || value.length === 0) delete values[keyOf(control)];
    else values[keyOf(control)] = value;
  }

  /** Taking a number of the array hands the old one to whoever had it. */
  function exchange(select) {
    const before = typedScores[keyOf(select)] ?? defaultOf(select);
    const holder = scores().find((other) => other !== select && other.value === select.value);
    if (holder) holder.value = before;
    for (const each of scores()) set(typedScores, each, each.value);
  }

  function ticked(name) {
    return listOf([...form.querySelectorAll("input:enabled")].filter((each) => nameOf(each) === name));
  }

  form.addEventListener("input", ({ target }) => {
    if (target.closest("[data-move]")) return;
    if (target.name === "method") {
      recipe.method = target.value;
      startOver();
    } else if (nameOf(target) === "options[]") {
      recipe.options = ticked("options[]");
      recipe.moves = [];
    } else if (target.matches("select[data-score]")) exchange(target);
    else if (target.matches("[data-score]")) set(typedScores, target, target.value);
    else if (target.name.startsWith(VALUES)) {
      // Another choice may mean another array.
      if (target.matches("select") && form.querySelector("select[data-score]")) startOver();
      set(details, target, target.name.endsWith("[]") ? ticked(target.name) : valueOf(target));
    }
    redraw();
  });

  form.addEventListener("click", ({ target }) => {
    if (target.matches("[data-make-move]")) return move(target.closest("[data-move]"));
    if (target.matches("[data-step]") && target.ariaDisabled !== "true") {
      const score = target.parentElement.querySelector("[data-score]");
      score.value = (parseInt(score.value) || 0) + Number(target.dataset.step);
      set(typedScores, score, score.value);
    } else if (target.matches("[data-reroll]")) {
      recipe.seed = Math.floor(Math.random() * 2 ** 31);
      startOver();
    } else if (target.matches("[data-take-back]")) recipe.moves.pop();
    else return;
    redraw();
  });

  async function move(section) {
    const action = section.dataset.move;
    const moves = [...recipe.moves, { action, params: collect(section)[action] }];
    const { ok, content } = await request("POST /api/drafts", { ...whole(), moves });
    const refusal = ok ? content.querySelector("[data-about=moves]") : content;
    section.querySelector("[data-output]").replaceChildren(refusal ?? "");
    if (refusal) return;
    recipe.moves = moves;
    redraw();
  }

  // A field that is left empty shows its default again.
  form.addEventListener("change", ({ target }) => target.value || redraw());
  // Enter in a field must not create a character who is half made.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
  });
  form.addEventListener("submit", () => send(form, "POST /api/characters", whole()));
  // The table's settings may have changed.
  form.parentElement.addEventListener("refreshed", () => redraw());
}
