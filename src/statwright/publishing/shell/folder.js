// Keep Python's data folder, which is in memory, the same as the files in the browser's storage.

import { changedBlocks, load, save } from "./store.js";

export const DATA = "/campaigns";

export class Folder {
  #disk;
  // Three sets of files, which are most often one: those in storage; those that were last known to
  // be saved, which outlast an eviction; and those in memory, where a change may not have been.
  #stored = new Map();
  #kept = this.#stored;
  #held = this.#stored;
  #loadedAt = 0;

  constructor(disk) {
    this.#disk = disk;
    disk.mkdir(DATA);
  }

  /** Take in other tabs' changes, and drop any that was not saved. Gives whether a file differs. */
  async load() {
    // Whatever becomes of the storage, what this tab has can still be read and backed up. If the
    // browser has evicted it, the next save puts it back.
    this.#stored = await load(this.#stored).catch((error) => (this.#kept.size ? this.#stored : Promise.reject(error)));
    const wanted = (this.#kept = this.#stored.size ? this.#stored : this.#kept);
    const names = new Set([...this.#names(), ...wanted.keys()]);
    const stale = [...names].filter((name) => !wanted.has(name) || wanted.get(name) !== this.#held.get(name));
    for (const name of stale) this.#replace(name, wanted.get(name));
    [this.#held, this.#loadedAt] = [wanted, Date.now()];
    return stale.length > 0;
  }

  /** False if another tab has saved since `load`. Then nothing is saved. */
  async save() {
    const now = new Map(this.#names().map((name) => [name, this.#read(name)]));
    if (now.size === this.#stored.size && [...now].every(([name, file]) => file === this.#stored.get(name))) return true;
    this.#held = now;
    if (!(await save(this.#stored, now))) return false;
    this.#stored = this.#kept = now;
    return true;
  }

  #names() {
    return this.#disk.readdir(DATA).filter((name) => this.#disk.isFile(this.#disk.stat(`${DATA}/${name}`).mode));
  }

  #replace(name, file) {
    const path = `${DATA}/${name}`;
    if (this.#disk.analyzePath(path).exists) this.#disk.unlink(path);
    if (!file) return;
    this.#disk.writeFile(path, file.bytes);
    this.#disk.utime(path, file.time, file.time);
  }

  /** The very object that is held for it, if it has not changed. */
  #read(name) {
    const [held, path] = [this.#held.get(name), `${DATA}/${name}`];
    const { size, mtime } = this.#disk.stat(path);
    const time = mtime.getTime();
    // A second write in the same millisecond would leave the time as it was.
    if (held?.size === size && held.time === time && time < this.#loadedAt) return held;
    const bytes = this.#disk.readFile(path);
    if (held?.size === size && changedBlocks(held.bytes, bytes).next().done) return held;
    return { name, size, time, bytes, stamp: crypto.getRandomValues(new Uint32Array(2)).join("-") };
  }
}
