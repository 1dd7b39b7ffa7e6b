// Answer the shell's calls, one at a time. A change is in storage before it is answered.
//
// No tab holds a lock, so none can keep another waiting. One whose save comes second takes in the
// other's change, and makes its own again.

import { Folder } from "./folder.js";
import { readNow, startPython } from "./runtime.js";

const UNSAVED = 503;
const MILLISECONDS_BETWEEN_REPORTS = 200;
const WAY_ON = "Nothing was changed. Press Back up to keep the campaign as a file, which another browser can restore.";

let bridge, folder, queue;

const tell = (kind, detail, id) => postMessage({ id, kind, detail });

/** Gives the `result` of `work`, and the `fault` if what it changed could not be saved. */
async function saving(work) {
  for (;;) {
    if (await folder.load()) bridge.reopen();
    const result = await work();
    try {
      if (await folder.save()) return { result };
    } catch (fault) {
      return { result, fault };
    }
  }
}

const CALLS = {
  arrive: async () => void (await saving(() => bridge.arrive())),
  status: async () => JSON.parse((await saving(() => bridge.status())).result),

  async answer({ method, path, headers, body, wanted }, id) {
    let reported = performance.now();
    function progress(done, so_far) {
      if (performance.now() - reported < MILLISECONDS_BETWEEN_REPORTS) return true;
      reported = performance.now();
      tell("progress", { done, so_far }, id);
      return Boolean(readNow(wanted));
    }

    if (wanted && !readNow(wanted)) return refusal("It was stopped.");
    const { result, fault } = await saving(async () => {
      const answer = await bridge.answer(method, path, JSON.stringify(headers), body, wanted ? progress : () => true);
      const parts = answer.toJs();
      answer.destroy();
      return { status: parts[0], headers: parts[1], body: parts[2] };
    });
    return fault && method !== "GET" ? refusal(unsaved(fault)) : result;
  },
};

function unsaved(fault) {
  if (fault.name === "QuotaExceededError") return `This browser has no room left for the campaign. ${WAY_ON} Or free some space, and try again.`;
  return `This browser would not save the campaign (${fault.message}). ${WAY_ON}`;
}

function refusal(text) {
  return { status: UNSAVED, headers: [], body: new TextEncoder().encode(text) };
}

async function start(site) {
  const python = await startPython(site, tell);
  [bridge, folder] = [python.bridge, new Folder(python.disk)];
}

function crash(error) {
  console.error(error);
  tell("crashed", bridge ? `This was too much for the browser, and nothing was changed. (${error.message})` : error.message);
  // Nothing more is tried with a Python that may be broken.
  return new Promise(() => {});
}

// A fault that ends Python, such as a full stack, is thrown outside any call.
addEventListener("error", (event) => (event.preventDefault(), crash(event.error)));
addEventListener("unhandledrejection", (event) => (event.preventDefault(), crash(event.reason)));

onmessage = ({ data: { site, id, name, argument } }) => {
  const work = site ? start(site) : queue.then(async () => tell("result", await CALLS[name](argument, id), id));
  queue = work.catch(crash);
};
