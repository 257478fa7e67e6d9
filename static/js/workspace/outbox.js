// Keeps each edit in the browser until the server has it, and sends them in order.
import { byId } from "./dom.js";
import { request, Trouble } from "./server.js";

const { root, user } = byId("workspace").dataset;
const PREFIX = `annexa-edit:${root}:${user}:`;
const LONGEST_PAUSE = 5000;
const MOST_SERVER_ERRORS = 5;

/** Fires "saved" and "refused" with the edit as their detail, and "change" whenever its state changes. */
class Outbox extends EventTarget {
  // An edit has a key of its own, so that two tabs never write over each other's. Both may send it; it is made once.
  #edits = Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => JSON.parse(localStorage.getItem(key)))
    .sort((first, second) => first.order - second.order);
  #outcomes = new Map();
  #sending = false;
  #failures = 0;
  #timer;
  trouble = null;
  onlyInMemory = false;

  get waiting() {
    return this.#edits.filter((edit) => !edit.refusal);
  }

  get refused() {
    return this.#edits.filter((edit) => edit.refusal);
  }

  /** Resolves to the server's reply, or to null if it refuses. */
  add(edit) {
    edit.order = Math.max(Date.now(), (this.#edits.at(-1)?.order ?? 0) + 1);
    this.#edits.push(edit);
    this.#store(edit);
    this.send();
    this.#tell("change");
    return new Promise((resolve) => this.#outcomes.set(edit.uid, resolve));
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    for (let edit; (edit = this.waiting[0]); this.#tell("change")) {
      const reply = await this.#deliver(edit).catch((trouble) => trouble);
      this.trouble = null;
      if (!(reply instanceof Error)) {
        this.#forget(edit);
        this.#settle("saved", edit, reply);
      } else if (reply.kind === "refused" || (reply.kind === "broken" && this.#failures >= MOST_SERVER_ERRORS)) {
        this.#refuse(edit, reply.message);
      } else {
        this.trouble = reply;
        this.#timer = setTimeout(() => this.send(), Math.min(250 * 2 ** this.#failures++, LONGEST_PAUSE));
        break;
      }
      this.#failures = 0;
    }
    this.#sending = false;
    this.#tell("change");
  }

  /** Resolves once nothing is waiting. */
  async emptied() {
    while (this.waiting.length)
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
  }

  retryRefused() {
    for (const edit of this.refused) this.#store(Object.assign(edit, { refusal: "" }));
    this.send();
  }

  discardRefused() {
    for (const edit of this.refused) this.#forget(edit);
    this.#tell("change");
  }

  async #deliver(edit) {
    // Text checked after a label that was not saved would be recorded as holding no label.
    const confirms = edit.kind === "finish" || edit.change.checked?.length;
    if (confirms && this.refused.some((other) => other.documentId === edit.documentId))
      throw new Trouble("refused", "An edit before it was not saved. Try that again or discard it first.");
    return request(`${edit.documentId}/edit/`, edit);
  }

  #refuse(edit, refusal) {
    this.#store(Object.assign(edit, { refusal }));
    this.#settle("refused", edit, null);
  }

  #settle(outcome, edit, reply) {
    this.#tell(outcome, { edit, reply });
    this.#outcomes.get(edit.uid)?.(reply);
    this.#outcomes.delete(edit.uid);
  }

  #store(edit) {
    try {
      localStorage.setItem(PREFIX + edit.uid, JSON.stringify(edit));
    } catch {
      this.onlyInMemory = true;
    }
  }

  #forget(edit) {
    this.#edits = this.#edits.filter((other) => other !== edit);
    localStorage.removeItem(PREFIX + edit.uid);
    this.onlyInMemory &&= this.#edits.length > 0;
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

export const outbox = new Outbox();

for (const name of ["online", "focus"]) addEventListener(name, () => outbox.send());
addEventListener("beforeunload", (event) => outbox.onlyInMemory && event.preventDefault());
