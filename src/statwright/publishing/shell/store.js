// Files in IndexedDB, in blocks, so that a change writes only the blocks that it touched.
//
// One database serves every site at this origin, because a host may move a site at each upload.

const BLOCK = 4096;
// The channel on which each save is announced.
export const CHANGES = "statwright-changes";
const announcer = new BroadcastChannel(CHANGES);

export function openStore() {
  const opening = indexedDB.open("statwright", 1);
  opening.onupgradeneeded = () => {
    // By name: its `size`, its `time`, and a `stamp` that is new at each save.
    opening.result.createObjectStore("files", { keyPath: "name" });
    // By name and place.
    opening.result.createObjectStore("blocks");
  };
  return result(opening);
}

function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

const blocksFrom = (name, place) => IDBKeyRange.bound([name, place], [name, Infinity]);

/** It is opened each time, since clearing the site's data closes it. */
async function transaction(mode, work) {
  const store = await openStore();
  try {
    const open = store.transaction(["files", "blocks"], mode, { durability: "strict" });
    const ended = new Promise((resolve, reject) => {
      open.oncomplete = resolve;
      open.onabort = () => reject(open.error ?? new Error("The browser gave up saving."));
    });
    const working = work(open.objectStore("files"), open.objectStore("blocks"));
    // Left alone, it would commit whatever was put before the fault.
    working.catch(() => open.error || open.abort());
    return (await Promise.all([working, ended]))[0];
  } finally {
    store.close();
  }
}

/** Every file by name, with its `bytes`. Those of `known` that are still current are not read. */
export function load(known) {
  return transaction("readonly", async (files, blocks) => {
    const found = new Map();
    for (const file of await result(files.getAll())) {
      const isKnown = known.get(file.name)?.stamp === file.stamp;
      const bytes = isKnown ? null : new Uint8Array(file.size);
      if (bytes) (await result(blocks.getAll(blocksFrom(file.name, 0)))).forEach((block, place) => bytes.set(block, place * BLOCK));
      found.set(file.name, isKnown ? known.get(file.name) : { ...file, bytes });
    }
    return found;
  });
}

/** Go from the files `before` to those `after`, all at once. False if another tab got there first. */
export async function save(before, after) {
  const isSaved = await transaction("readwrite", async (files, blocks) => {
    const stored = await result(files.getAll());
    if (stored.length !== before.size || stored.some(({ name, stamp }) => before.get(name)?.stamp !== stamp)) return false;
    for (const name of before.keys()) {
      if (after.has(name)) continue;
      files.delete(name);
      blocks.delete(blocksFrom(name, 0));
    }
    for (const [name, { bytes, ...file }] of after) {
      if (before.get(name)?.stamp === file.stamp) continue;
      files.put(file);
      for (const place of changedBlocks(before.get(name)?.bytes, bytes)) blocks.put(bytes.slice(place * BLOCK, (place + 1) * BLOCK), [name, place]);
      blocks.delete(blocksFrom(name, Math.ceil(file.size / BLOCK)));
    }
    return true;
  });
  if (isSaved) announcer.postMessage(null);
  return isSaved;
}

export function* changedBlocks(old, bytes) {
  for (let start = 0; start < bytes.length; start += BLOCK) {
    const end = Math.min(start + BLOCK, bytes.length);
    let at = start;
    if (old && Math.min(start + BLOCK, old.length) === end) while (at < end && old[at] === bytes[at]) at++;
    if (at < end) yield start / BLOCK;
  }
}
