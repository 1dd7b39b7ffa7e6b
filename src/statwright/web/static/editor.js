// The editor keeps two texts, and the server draws what they come to.

import { CodeBox } from "./code.js";
import { download } from "./dom.js";
import { draftKey, readDraft } from "./drafts.js";
import { morphChildren } from "./morph.js";
import { toast } from "./overlay.js";
import { confirmDiscard } from "./questions.js";
import { send } from "./sending.js";
import { latest, note, request } from "./server.js";

const PAUSE_MILLISECONDS = 400;
const LABELS = { rules: "Rules", examples: "Examples" };

const [editor, marks, trial, store] = ["editor", "marks", "trial", "store"].map((id) => document.getElementById(id));
const start = editor.dataset.start;
const fresh = JSON.parse(editor.dataset.texts);
const kept = readDraft(start);
const eachPart = (make) => Object.fromEntries(Object.keys(LABELS).map((part) => [part, make(part)]));
const boxes = eachPart((part) => new CodeBox(document.getElementById(`text-${part}`), LABELS[part], (kept ?? fresh)[part], changed));
const texts = () => eachPart((part) => boxes[part].text);
let { id = "untitled", name } = kept ?? {};
let show = 1;
let running = false;
let wanted = null;
// Whether the texts are being set to another window's.
let following = false;

function changed() {
  if (!following) keep();
  store.querySelector("[data-output]").replaceChildren();
  redraw();
}

function keep() {
  const now = texts();
  if (now.rules === fresh.rules && now.examples === fresh.examples) return localStorage.removeItem(draftKey(start));
  try {
    localStorage.setItem(draftKey(start), JSON.stringify({ ...now, id, name, time: Date.now() }));
  } catch {
    toast(note("This browser has no room for the draft. Download it or store it."));
  }
}

/** Mistakes and the sheet follow each keystroke. The odds and the examples wait for a pause. */
function redraw() {
  editor.ariaBusy = "true";
  ask(true);
  askInFull();
}

const askInFull = latest(() => ask(false), PAUSE_MILLISECONDS);

/** One request at a time. Whatever is typed meanwhile goes in the next. */
async function ask(quick) {
  wanted = { ...texts(), show, quick };
  if (running) return;
  running = true;
  while (wanted) {
    const sent = wanted;
    wanted = null;
    const answer = await request("POST /api/drafts/rules", sent);
    // Marks for an older text would be in the wrong places.
    if (wanted && (wanted.rules !== sent.rules || wanted.examples !== sent.examples)) continue;
    draw(answer);
    if (!sent.quick && !wanted) editor.ariaBusy = null;
  }
  running = false;
}

function draw({ ok, content }) {
  if (!ok) return document.getElementById("mistakes").replaceChildren(content);
  const sheet = content.getElementById("trial-sheet");
  const parts = [...content.children];
  for (const part of parts) morphChildren(document.getElementById(part.id), part);
  // A failure that has not been tried again was found in an older text.
  const current = parts.flatMap((part) => [...document.getElementById(part.id).querySelectorAll("[data-mark]")]);
  const found = current.map((each) => JSON.parse(each.dataset.mark));
  eachPart((part) => boxes[part].mark(found.filter((each) => each.part === part)));
  // The last sheet stays through a mistake, so that the page does not jump at each keystroke.
  trial.classList.toggle("outdated", !sheet);
  if (!sheet || (id === sheet.dataset.id && name === sheet.dataset.name)) return;
  ({ id, name } = sheet.dataset);
  keep();
}

function switchTo(part) {
  editor.querySelector(`[name=part][value=${part}]`).checked = true;
  eachPart((each) => (document.getElementById(`text-${each}`).hidden = each !== part));
}

function setTexts(to) {
  eachPart((part) => (boxes[part].text = to[part]));
}

editor.addEventListener("change", ({ target }) => {
  if (target.name === "part") switchTo(target.value);
  if (target.name !== "show") return;
  show = Number(target.value);
  redraw();
});

marks.addEventListener("click", ({ target }) => {
  const mark = JSON.parse(target.closest("[data-mark]")?.dataset.mark ?? null);
  if (!mark) return;
  switchTo(mark.part);
  boxes[mark.part].goTo(mark);
});

store.addEventListener("submit", () => send(store, `POST /api/games?name=${store.dataset.file}`, new Blob([boxes.rules.text])));

store.addEventListener("click", async ({ target }) => {
  const part = target.dataset.download;
  if (part) download(new Blob([boxes[part].text]), part === "rules" ? `${id}.toml` : `${id}.examples.toml`);
  if (target.id === "start-again" && (await confirmDiscard())) setTexts(fresh);
});

// Two windows on one draft show the same text, so that neither overwrites the other's work.
addEventListener("storage", ({ key }) => {
  if (key !== draftKey(start)) return;
  following = true;
  setTexts(readDraft(start) ?? fresh);
  following = false;
});

// A game that this extends may have changed, or the server may be back.
document.getElementById("main").addEventListener("refreshed", redraw);
redraw();
