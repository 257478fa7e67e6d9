// The labels, rejections and checked text of a document, as the server last gave them plus the edits since.
import { overlaps, subtract, union } from "./ranges.js";

export const keyOf = ({ type, start, end }) => `${type},${start},${end}`;

export const SUREST_FIRST = ["own", "filled", "suggested"];

export const isUndecided = (mark) => mark.status === "filled" || mark.status === "suggested";

export class Work {
  /** A `Work` never changes, so drawing can tell by identity whether there is anything new. */
  constructor(saved, changes) {
    Object.assign(this, saved);
    this.typesById = new Map(saved.types.map((type) => [type.id, type]));
    this.labels = new Map(saved.labels.map((label) => [keyOf(label), label]));
    this.rejections = new Set(saved.rejections.map(String));
    this.checked = new Map(saved.types.map((type) => [type.id, []]));
    for (const change of [{ checked: saved.checked }, ...changes]) this.#apply(change);
    this.marks = this.#combine();
    this.marksByKey = new Map(this.marks.map((mark) => [keyOf(mark), mark]));
  }

  /** The types that reading checks: in a document that was queued again, the new ones alone. */
  get sought() {
    return this.againFor.length ? this.editable.filter((type) => this.againFor.includes(type)) : this.editable;
  }

  typeOf(mark) {
    return this.typesById.get(mark.type);
  }

  shareLayer(first, second) {
    return this.typesById.get(first).passage === this.typesById.get(second).passage;
  }

  /** The marks that a label of this type on this range would overlap. */
  marksUnder({ type, start, end }) {
    return this.marks.filter((mark) => mark.start < end && start < mark.end && this.shareLayer(mark.type, type));
  }

  // Applying a change that the server's copy holds already does no harm.
  #apply({ removed = [], added = [], unrejected = [], rejected = [], unchecked = [], checked = [] }) {
    for (const label of removed) this.labels.delete(keyOf(label));
    for (const label of added) this.labels.set(keyOf(label), label);
    for (const key of unrejected) this.rejections.delete(String(key));
    for (const key of rejected) this.rejections.add(String(key));
    for (const [groups, combine] of [
      [unchecked, subtract],
      [checked, union],
    ]) {
      for (const { types, ranges } of groups) {
        for (const type of types) this.checked.set(type, combine(this.checked.get(type) ?? [], ranges));
      }
    }
  }

  // People's work overrules the machine's, by the rule of `labeling.knowledge.combine`.
  #combine() {
    const known = (mark) => this.typesById.has(mark.type);
    const labels = [...this.labels.values()].filter(known);
    const taken = new Map([
      [false, new Set()],
      [true, new Set()],
    ]);
    const tokensOf = ({ start, end }) => Array.from({ length: end - start }, (_, index) => start + index);
    const takenFor = (mark) => taken.get(this.typeOf(mark).passage);
    for (const label of labels) for (const token of tokensOf(label)) takenFor(label).add(token);
    const standing = this.proposals.filter(
      (proposal) =>
        known(proposal) &&
        !this.rejections.has(keyOf(proposal)) &&
        !overlaps(this.checked.get(proposal.type), proposal.start, proposal.end) &&
        !tokensOf(proposal).some((token) => takenFor(proposal).has(token)),
    );
    return [
      ...labels.map((label) => ({ ...label, status: "own" })),
      ...standing.map((proposal) => ({ ...proposal, status: proposal.suggestion ? "suggested" : "filled" })),
    ].sort((first, second) => first.start - second.start || second.end - first.end);
  }
}
