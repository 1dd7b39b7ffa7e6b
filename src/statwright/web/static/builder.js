// The builder keeps a recipe, and the server draws what it comes to.

import { collect, listOf, nameOf, valueOf } from "./controls.js";
import { element } from "./dom.js";
import { defaultOf, morphChildren } from "./morph.js";
import { toast } from "./overlay.js";
import { followPicks } from "./picks.js";
import { confirmDiscard } from "./questions.js";
import { clearRefusals, placeRefusal } from "./refusals.js";
import { send } from "./sending.js";
import { latest, note, request } from "./server.js";

const VALUES = "values:";

export function build(form) {
  const fresh = JSON.parse(form.dataset.recipe);
  // The draft outlasts a reload, and a look at the rules.
  const shelf = `draft:${form.dataset.draft}`;
  const kept = JSON.parse(sessionStorage.getItem(shelf));
  // Scores are kept apart, as new rolls or another array replace them. `earlier` has what was typed under other methods.
  let { recipe = fresh, typedScores = {}, details = {}, earlier = {}, array = form.querySelector("#scores")?.dataset.array } = kept ?? {};
  let finished = false;
  const nameField = () => form.querySelector("[name=name]");
  const scores = () => [...form.querySelectorAll("[data-score]")];
  // As the server last drew it.
  const chosenMethod = () => form.querySelector("[name=method][checked]");
  const keyOf = (control) => control.name.slice(VALUES.length).replace("[]", "");
  const whole = () => ({ ...fresh, ...recipe, name: nameField().value, values: { ...details, ...typedScores } });

  const redraw = latest(async (isStale) => {
    if (finished) return;
    const { ok, content } = await request("POST /api/drafts", whole());
    if (isStale() || finished) return;
    if (ok) draw(content);
    else fail(content);
  }, 80);

  function keep() {
    sessionStorage.setItem(shelf, JSON.stringify({ recipe: { ...recipe, name: nameField().value }, typedScores, details, earlier, array }));
  }

  function changed() {
    keep();
    redraw();
  }

  function finish() {
    finished = true;
    sessionStorage.removeItem(shelf);
  }

  /** The numbers on show are another recipe's, so the cause takes their place. */
  function fail(content) {
    form.querySelector("#so-far").replaceChildren(element("div", { id: "problems" }, content));
    const link = element("a", { id: "unfinished", className: "bad", href: "#problems" }, "Cannot be worked out");
    form.querySelector("#dock").replaceChildren(link, form.querySelector("#create"));
  }

  /** The draft marks every other field that is at fault. */
  function refused(content) {
    const naming = form.querySelector("#naming");
    clearRefusals(naming);
    toast(placeRefusal(naming, content));
    if (naming.querySelector(".refusal")) nameField().focus();
  }

  function draw(content) {
    const typing = document.activeElement.matches("input, textarea") && document.activeElement;
    const text = typing && typing.value;
    morphChildren(form, content);
    if (forgetHidden() || followArray()) return changed();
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
    const scored = chosenMethod()?.matches("[data-gives-scores]") ? [] : scores().map(keyOf);
    for (const key of hidden) {
      if (scored.includes(key)) typedScores[key] ??= details[key];
      delete details[key];
    }
    return hidden.length > 0;
  }

  /** Typed scores go along, unless the method gives its own. Going back finds all as it was left. */
  function switchMethod(method) {
    earlier[recipe.method || chosenMethod().value] = { typedScores, details, moves: recipe.moves, array };
    const left = earlier[method] ?? { typedScores: {}, moves: [] };
    details = { ...typedScores, ...left.details, ...details };
    [typedScores, recipe.moves, array, recipe.method] = [left.typedScores, left.moves, left.array, method];
  }

  /** An arrangement of one array is no use with another. */
  function followArray() {
    const [before, now] = [array, form.querySelector("#scores")?.dataset.array];
    array = now ?? before;
    const differs = Boolean(before && now && before !== now);
    if (differs) startOver();
    return differs;
  }

  /** Forgets what was typed for these scores, or else for all. */
  function startOver(controls) {
    if (recipe.moves.length) toast(note("These are new scores, so the moves made on the old ones are taken back.", "note"));
    for (const key of controls?.map(keyOf) ?? Object.keys(typedScores)) delete typedScores[key];
    recipe.moves = [];
  }

  /** The moves of an option that is no longer ticked go with it. */
  async function keepOfferedMoves() {
    const { ok, content } = await request("POST /api/drafts", { ...whole(), moves: [] });
    if (!ok) return;
    const offered = [...content.querySelectorAll("[data-move]")].map((each) => each.dataset.move);
    const moves = recipe.moves.filter((each) => offered.includes(each.action));
    if (moves.length < recipe.moves.length) toast(note("That option's moves are taken back.", "note"));
    recipe.moves = moves;
  }

  function set(values, control, value) {
    if (value === "" || value.length === 0) delete values[keyOf(control)];
    else values[keyOf(control)] = value;
  }

  /** Taking a number of the array hands the old one to whoever had it. */
  function exchange(select) {
    const before = typedScores[keyOf(select)] ?? defaultOf(select);
    const sharing = scores().filter((each) => each.dataset.from === select.dataset.from);
    const holder = sharing.find((other) => other !== select && other.value === select.value);
    if (holder) holder.value = before;
    for (const each of sharing) set(typedScores, each, each.value);
  }

  function ticked(name) {
    return listOf([...form.querySelectorAll("input:enabled")].filter((each) => nameOf(each) === name));
  }

  form.addEventListener("input", async ({ target }) => {
    if (target.closest("[data-move]")) return;
    if (target.name === "method") switchMethod(target.value);
    else if (nameOf(target) === "options[]") {
      recipe.options = ticked("options[]");
      if (recipe.moves.length) await keepOfferedMoves();
    } else if (target.matches("select[data-score]")) exchange(target);
    else if (target.matches("[data-score]")) set(typedScores, target, target.value);
    else if (target.name.startsWith(VALUES)) {
      set(details, target, target.name.endsWith("[]") ? ticked(target.name) : valueOf(target));
    }
    changed();
  });

  form.addEventListener("click", ({ target }) => {
    if (target.matches("[data-make-move]")) return move(target.closest("[data-move]"));
    if (target.matches("[data-step]") && target.ariaDisabled !== "true") {
      const score = target.parentElement.querySelector("[data-score]");
      score.value = (parseInt(score.value) || 0) + Number(target.dataset.step);
      set(typedScores, score, score.value);
    } else if (target.matches("[data-reroll]")) {
      recipe.seed = Math.floor(Math.random() * 2 ** 31);
      startOver(scores().filter((each) => each.matches("[data-rolled]")));
    } else if (target.matches("[data-take-back]")) recipe.moves.pop();
    else return;
    changed();
  });

  async function move(section) {
    const action = section.dataset.move;
    const moves = [...recipe.moves, { action, params: collect(section)[action] }];
    const { ok, content } = await request("POST /api/drafts", { ...whole(), moves });
    const refusal = ok ? content.getElementById("refused-move")?.content : content;
    clearRefusals(section);
    section.querySelector("[data-output]").replaceChildren(refusal ? placeRefusal(section, refusal) : "");
    if (refusal) return;
    recipe.moves = moves;
    changed();
  }

  followPicks(whole, (entries) => {
    recipe.entries = entries;
    changed();
  });
  // A field that is left empty shows its default again.
  form.addEventListener("change", ({ target }) => target.value || redraw());
  // Enter in a field must not create a character who is half made.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
  });
  form.addEventListener("submit", async () => {
    if (await send(form, "POST /api/characters", whole(), refused)) finish();
  });
  // The table's settings may have changed.
  form.parentElement.addEventListener("refreshed", () => redraw());
  document.getElementById("start-again").addEventListener("click", async () => {
    if (!(await confirmDiscard())) return;
    finish();
    location.reload();
  });
  if (kept) {
    nameField().value = recipe.name;
    redraw();
  } else keep();
}
