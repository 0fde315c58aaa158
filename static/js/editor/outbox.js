// Decisions wait here, in the browser's storage, until the server has them. Each carries a key, so
// sending one twice stores it once. They go one at a time and in order.
import { newKey } from "./store.js";

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;

// Some proxies answer 404 while the server restarts, so only tagshelf's own word counts.
const isRefusal = ({ status, code }) => status === 413 || ([400, 404, 409].includes(status) && code !== "no_answer");

export class Outbox {
  #running = false;
  #again = false;
  #timer;
  #delay = FIRST_RETRY_MS;

  /**
   * `send(entry)` makes the request, and `afterwards()` runs once all have gone. An entry that the
   * server turns down goes to `refused(entry, error)`; any other failure to `stalled(error)`, and
   * is tried again.
   */
  constructor(store, handlers) {
    Object.assign(this, { store, handlers });
    for (const event of ["online", "focus"]) addEventListener(event, () => this.entries.length && this.flush());
  }

  get entries() {
    return this.store.all("outbox:").sort((a, b) => a.order - b.order);
  }

  add(entry) {
    const key = newKey();
    this.store.set(`outbox:${key}`, { ...entry, key, order: (this.entries.at(-1)?.order ?? 0) + 1 });
  }

  async flush() {
    this.#again = this.#running;
    if (this.#running) return;
    this.#running = true;
    clearTimeout(this.#timer);
    try {
      for (let entry; (entry = this.entries[0]); ) await this.#deliver(entry);
      await this.handlers.afterwards();
      this.#delay = FIRST_RETRY_MS;
    } catch (error) {
      if (error.status === undefined) throw error;
      this.handlers.stalled(error);
      this.#timer = setTimeout(() => this.flush(), this.#delay);
      this.#delay = Math.min(this.#delay * 2, LAST_RETRY_MS);
    } finally {
      this.#running = false;
    }
    if (this.#again) this.flush();
  }

  async #deliver(entry) {
    try {
      await this.handlers.send(entry);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.handlers.refused(entry, error);
    }
    this.store.remove(`outbox:${entry.key}`);
  }
}
