// Call Python, which is in a worker. One that has crashed is replaced at the next call.

import { site } from "./site.js";

export class Python {
  #worker = null;
  #calls = new Map();
  #count = 0;
  #tell;

  /** `tell` is given the kind and the detail of whatever the worker reports unasked. */
  constructor(tell) {
    this.#tell = tell;
  }

  call(name, argument, onProgress) {
    this.#worker ??= this.#start();
    const id = ++this.#count;
    this.#worker.postMessage({ id, name, argument });
    return new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject, onProgress }));
  }

  #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.postMessage({ site });
    worker.onerror = () => this.#fail("A part of the app could not be fetched, or this browser is too old to run it.");
    worker.onmessage = ({ data: { id, kind, detail } }) => {
      const call = this.#calls.get(id);
      if (kind === "crashed") return this.#fail(detail);
      if (kind === "progress") return call.onProgress(detail);
      if (kind !== "result") return this.#tell(kind, detail);
      this.#calls.delete(id);
      call.resolve(detail);
    };
    return worker;
  }

  #fail(reason) {
    this.#worker?.terminate();
    this.#worker = null;
    for (const { reject } of this.#calls.values()) reject(new Error(reason));
    this.#calls.clear();
  }
}
