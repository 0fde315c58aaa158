// What the browser keeps for one person in one project. Each entry has a key of its own, so that
// two tabs never write over each other's work.

export class Store {
  constructor(prefix) {
    this.prefix = prefix;
  }

  get(name) {
    return JSON.parse(localStorage.getItem(this.prefix + name));
  }

  set(name, value) {
    localStorage.setItem(this.prefix + name, JSON.stringify(value));
  }

  remove(name) {
    localStorage.removeItem(this.prefix + name);
  }

  /** The values whose names begin with `kind`. */
  all(kind) {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix + kind));
    return keys.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
  }
}

/** A random UUID. `crypto.randomUUID` is missing on plain HTTP. */
export function newKey() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
