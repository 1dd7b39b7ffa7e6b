// Follow the open campaign: tell the page of each change, and say when it was last backed up.

import { events, play } from "./requests.js";
import { CHANGES } from "./store.js";

const listeners = new Set();
let wantsPersistence;
const say = (id, text) => Object.assign(document.getElementById(id), { textContent: text });

/** Calls `heard` with each version of the campaign. Gives a function that ends that. */
export function listen(heard) {
  listeners.add(heard);
  update();
  return () => listeners.delete(heard);
}

async function update() {
  if (document.hidden) return;
  const { version, name, backedUp, isDue, isEmpty } = await play.call("status");
  for (const heard of listeners) heard(version);
  const when = backedUp && new Date(backedUp * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  say("where", `“${name}” is kept only in this browser.`);
  say("backed-up", when ? `${isDue ? "Changed since its backup of" : "Backed up"} ${when}.` : "Never backed up.").classList.toggle("due", isDue);
  document.getElementById("back-up").disabled = isEmpty;
  // Firefox asks the user, so this waits until there is something to lose.
  if (isDue && !wantsPersistence) wantsPersistence = navigator.storage?.persist();
}

export function followStatus(backUp) {
  document.getElementById("keeping").hidden = false;
  document.getElementById("back-up").onclick = backUp;
  update();
  new BroadcastChannel(CHANGES).onmessage = update;
  document.addEventListener("visibilitychange", update);
  events.addEventListener("fetching", ({ detail }) => say("fetching", detail ? `Fetching ${detail}…` : ""));
}
