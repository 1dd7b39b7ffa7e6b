// Takes the place of the app's own events.js. The shell hears of each change, in any tab.

import { shell } from "../shell/frame.js";

export function listen(heard) {
  addEventListener("pagehide", shell.listen(heard));
}
