// Fill an element that has `data-forecast` from that address, and again when it or its stamp changes.

import { refresh } from "./live.js";
import { parse } from "./morph.js";
import { PAGE_HEADERS, note } from "./server.js";

// Long enough that a run of taps starts one forecast.
const PAUSE = 250;

let wanted = "";
let stopper = new AbortController();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; !(piece = await reader.read()).done; ) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** What to show in the end. Closing the connection is what stops the server's work. */
async function answer(source, signal, bar) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE));
  const response = await fetch(source, { signal, headers: PAGE_HEADERS });
  if (!response.ok) return parse(await response.text());
  for await (const { done, html, error } of messages(response)) {
    if (done === undefined) return html ? parse(html) : note(error, "note");
    bar.value = done;
  }
  throw new Error("The answer was cut short.");
}

async function run(holder) {
  const output = holder.querySelector("[data-output]");
  const { signal } = (stopper = new AbortController());
  const paused = (text) => {
    const again = element("button", { type: "button", onclick: () => run(holder) }, "Forecast again");
    output.replaceChildren(element("p", { className: "working" }, element("span", { className: "muted" }, text), again));
  };
  const stop = () => {
    stopper.abort();
    paused("Stopped.");
  };
  const bar = element("progress", { max: 1, value: 0, ariaLabel: "Forecasting" });
  const working = element("p", { className: "working" }, bar);
  if (holder.hasAttribute("data-stoppable")) working.append(element("button", { type: "button", onclick: stop }, "Stop"));
  output.querySelector(".working")?.remove();
  output.prepend(working);
  try {
    const content = await answer(holder.dataset.forecast, signal, bar);
    if (!signal.aborted) output.replaceChildren(content);
  } catch {
    if (!signal.aborted) paused("The server did not answer.");
  }
}

function update() {
  const holder = document.querySelector("[data-forecast]");
  const now = holder && !document.hidden ? `${holder.dataset.forecast} ${holder.dataset.stamp}` : "";
  // A tab that is out of sight finishes what it began, and starts nothing new.
  if (now === wanted || (holder && !now)) return;
  wanted = now;
  stopper.abort();
  if (holder) run(holder);
}

// Taps are taken in turn, each on the button as the last one left it.
let moving = Promise.resolve();

export function watchForecasts() {
  document.getElementById("main").addEventListener("refreshed", update);
  document.addEventListener("visibilitychange", update);
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-in-place]");
    if (!button) return;
    moving = moving.then(() => {
      if (button.isConnected) history.replaceState(null, "", button.dataset.inPlace);
      return refresh();
    });
  });
  update();
}
