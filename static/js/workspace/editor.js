// Makes edits, undoes them, and keeps the page's copy of the work in step with the server's.
import { toast } from "../toast.js";
import { invert } from "./changes.js";
import { memoryOf } from "./memory.js";
import { outbox } from "./outbox.js";
import { request } from "./server.js";
import { Work } from "./work.js";

const CATCH_UP_EVERY = 60_000;
const UNDOABLE_STEPS = 200;
const CHANGES_OF_STATE = ["finish", "skip", "reopen"];

const newUid = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

export class Editor {
  #desk;
  #memory;
  #saved;
  #acknowledged = [];
  #behind = false;
  #active = true;

  constructor(desk, saved) {
    this.#desk = desk;
    this.#adopt(saved);
    // Each tab has undo steps of its own.
    this.#memory = memoryOf(sessionStorage, "steps", desk.document);
    this.steps = this.#memory.recall() ?? { undo: [], redo: [] };
    const { signal } = desk;
    outbox.addEventListener("saved", ({ detail }) => this.#isMine(detail.edit) && this.#wasSaved(detail), { signal });
    outbox.addEventListener("refused", ({ detail }) => this.#isMine(detail.edit) && this.#wasRefused(detail), {
      signal,
    });
    outbox.addEventListener("change", () => this.#behind && !outbox.waiting.length && this.catchUp(), { signal });
    addEventListener("focus", () => this.catchUp(), { signal });
    for (const name of ["keydown", "mousedown", "wheel"]) {
      addEventListener(name, () => (this.#active = true), { signal, passive: true });
    }
    const timer = setInterval(() => this.#active && this.catchUp(), CATCH_UP_EVERY);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** Draws the change at once. Resolves to the server's reply, or to null if it refuses. */
  make(kind, summary, change, details = {}) {
    const edit = this.#describe(kind, summary, change, details);
    if (!CHANGES_OF_STATE.includes(kind))
      this.steps = { undo: [...this.steps.undo, edit].slice(-UNDOABLE_STEPS), redo: [] };
    return this.#send(edit);
  }

  /** `direction` is "undo" or "redo". Returns the edit that does it. */
  step(direction) {
    const last = this.steps[direction].pop();
    const edit = this.#describe("undo", last.summary, invert(last.change), { undoes: last.uid });
    this.steps[direction === "undo" ? "redo" : "undo"].push(edit);
    this.#send(edit);
    return edit;
  }

  /** Fetches what others have changed, and renews the lease of someone who is at work. */
  async catchUp() {
    const { id, blindId, readingId } = this.#desk.document;
    const query = new URLSearchParams({ annotation: blindId ?? "", ...(this.#active && { active: 1 }) });
    this.#behind = this.#active = false;
    const [acknowledged, known] = [this.#acknowledged, this.#acknowledged.length];
    const saved = await request(`${id}/catch-up/?${query}`, {}).catch(() => null);
    if (!saved || this.#desk.signal.aborted) return;
    if (saved.readingId !== readingId) return this.#desk.reload();
    // What was saved or fetched meanwhile may be newer than this reply.
    if (acknowledged !== this.#acknowledged || acknowledged.length > known) return this.catchUp();
    const before = this.work;
    this.#adopt(saved);
    this.#desk.workReplaced(before);
  }

  #describe(kind, summary, change, details) {
    const { id, name, readingId, blindId } = this.#desk.document;
    const visiting = Boolean(this.#desk.back);
    return { uid: newUid(), kind, summary, change, documentId: id, name, readingId, blindId, visiting, ...details };
  }

  #send(edit) {
    const outcome = outbox.add(edit);
    const before = this.work;
    this.#rebuild();
    if (edit.change.unchecked?.length) this.#desk.workReplaced(before);
    this.#desk.redraw();
    setTimeout(() => this.#memory.keep(this.steps));
    return outcome;
  }

  #isMine(edit) {
    const { id, readingId, blindId } = this.#desk.document;
    return edit.documentId === id && edit.readingId === readingId && edit.blindId === blindId;
  }

  #wasSaved({ edit, reply }) {
    this.#acknowledged.push(edit.change);
    const expected = this.#saved.revision + this.#acknowledged.length;
    if (reply.revision > expected) toast("This document was also changed elsewhere. You now see both.", "warn");
    this.#behind ||= reply.revision !== expected || edit.kind === "reopen";
  }

  #wasRefused({ edit }) {
    for (const direction of ["undo", "redo"]) {
      this.steps[direction] = this.steps[direction].filter((step) => step.uid !== edit.uid);
    }
    this.#memory.keep(this.steps);
    this.#behind = true;
    this.#rebuild();
    this.#desk.redraw();
  }

  #adopt(saved) {
    this.#saved = saved;
    this.#acknowledged = [];
    this.#rebuild();
  }

  #rebuild() {
    const waiting = outbox.waiting.filter((edit) => this.#isMine(edit)).map((edit) => edit.change);
    this.work = new Work(this.#saved, [...this.#acknowledged, ...waiting]);
  }
}
