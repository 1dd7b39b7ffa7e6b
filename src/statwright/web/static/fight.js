// Keep up with a fight: follow the turn, and call out what befalls a player's character.

import { toast } from "./overlay.js";

const main = document.getElementById("main");
const acting = () => main.querySelector(":is(.fighter, .screen li)[aria-current]");
const alerts = () => [...main.querySelectorAll("[data-alert]")].reverse();

const dismissed = (offer) => `dismissed ${document.body.dataset.campaign} ${offer.id}`;

/** An offer stays open in the campaign. It only leaves this tab's pages. */
function removeDismissed() {
  for (const offer of main.querySelectorAll("#reactions > *")) if (sessionStorage.getItem(dismissed(offer))) offer.remove();
}

export function watchFight() {
  removeDismissed();
  main.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-dismiss]")) return;
    sessionStorage.setItem(dismissed(target.parentElement), "yes");
    removeDismissed();
  });
  const told = new Set(alerts().map((each) => each.id));
  let lastActing = acting();
  main.addEventListener("refreshed", () => {
    removeDismissed();
    if (acting() !== lastActing) acting()?.scrollIntoView({ block: "nearest" });
    lastActing = acting();
    for (const each of alerts().filter(({ id }) => !told.has(id))) {
      told.add(each.id);
      toast(each.firstElementChild.cloneNode(true));
    }
  });
}
