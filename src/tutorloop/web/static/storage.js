// What is kept on this device. Whatever can't be stored stays in memory, until the page closes.

const PREFIX = "tutorloop:";
const memory = new Map();

// Signing out of an LMS can't clear our storage, so its frame leaves nothing there.
export const framed = "framed" in document.body.dataset;

/** Undefined if storage is blocked, full, or not ours to use. */
function withStorage(use) {
  try {
    return framed ? undefined : use(localStorage);
  } catch {
    return undefined;
  }
}

export const kept = {
  get(key) {
    return memory.get(key) ?? withStorage((storage) => JSON.parse(storage.getItem(PREFIX + key))) ?? null;
  },
  set(key, value) {
    if (!value) return this.remove(key);
    const stored = withStorage((storage) => {
      storage.setItem(PREFIX + key, JSON.stringify(value));
      return true;
    });
    if (stored) memory.delete(key);
    else memory.set(key, value);
  },
  remove(key) {
    memory.delete(key);
    withStorage((storage) => storage.removeItem(PREFIX + key));
  },
  keys(start) {
    const ours = (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(PREFIX));
    const all = new Set([...memory.keys(), ...ours.map((key) => key.slice(PREFIX.length))]);
    return [...all].filter((key) => key.startsWith(start));
  },
  onlyInMemory: (key) => memory.has(key),
};
