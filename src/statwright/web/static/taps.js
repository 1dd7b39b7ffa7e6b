// One intent is one action. The server is quick enough that the second tap of two would land on
// whatever the first had put there: the next turn's button, a pad's number, or the dock beneath.

const SETTLE_MILLISECONDS = 350;
const ACTS = "button:not([data-repeats]), dialog";

let settling = Promise.resolve();
let pressed = null;

/** Resolves once a second tap can no longer follow the last. */
export const settled = () => settling;

export function guardTaps() {
  document.addEventListener("click", guard, { capture: true });
}

function guard(event) {
  const button = event.target.closest("button") ?? event.target;
  if (!button.matches(ACTS)) return;
  // A key can still press the same button, as it does when it is held down.
  if (button === pressed) {
    event.preventDefault();
    return event.stopPropagation();
  }
  pressed = button;
  // While this is set, the stylesheet lets no tap through.
  document.documentElement.classList.add("settling");
  const mine = (settling = new Promise((resolve) => setTimeout(resolve, SETTLE_MILLISECONDS)));
  mine.then(() => {
    if (mine !== settling) return;
    pressed = null;
    document.documentElement.classList.remove("settling");
  });
}
