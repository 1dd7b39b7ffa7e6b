// Keep up with a fight: follow the turn, and call out what befalls a player's character.

import { toast } from "./overlay.js";

const main = document.getElementById("main");
const acting = () => main.querySelector(":is(.fighter, .screen li)[aria-current]");
const alerts = () => [...main.querySelectorAll("[data-alert]")].reverse();

export function watchFight() {
  const told = new Set(alerts().map((each) => each.id));
  let lastActing = acting();
  main.addEventListener("refreshed", () => {
    if (lastActing !== (lastActing = acting())) lastActing?.scrollIntoView({ block: "nearest" });
    for (const each of alerts().filter(({ id }) => !told.has(id))) {
      told.add(each.id);
      toast(each.firstElementChild.cloneNode(true));
    }
  });
}
