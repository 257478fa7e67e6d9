// What is selected: a range of tokens, a label, or the cells of a column.
import { mentionsOf } from "./finding.js";
import { covers, rangeOf } from "./ranges.js";
import { isUndecided, keyOf } from "./work.js";

export class Selection {
  #desk;
  #markKey = null;
  #mentions;
  ranges = [];
  /** The end that stays, and the end that moves. */
  anchor = null;
  focus = null;
  /** The rectangle that is being dragged over a column. */
  frame = null;
  /** Whether the person is going through the filled-in labels, so that a decision moves on to the next. */
  walking = false;

  constructor(desk) {
    this.#desk = desk;
  }

  get mark() {
    return this.#desk.work.marksByKey.get(this.#markKey) ?? null;
  }

  /** The range, when there is just one. */
  get only() {
    return this.ranges.length === 1 ? this.ranges[0] : null;
  }

  /** The undecided labels within the selected words, which can be decided together. */
  get undecided() {
    const { work } = this.#desk;
    const within = (mark) =>
      isUndecided(mark) && work.editable.includes(mark.type) && covers(this.ranges, mark.start, mark.end);
    return this.mark ? [] : work.marks.filter(within);
  }

  /** Where the selected label's text occurs again and could be labelled. */
  get mentions() {
    const { mark } = this;
    if (!mark) return [];
    if (this.#mentions?.mark !== mark) this.#mentions = { mark, ranges: mentionsOf(this.#desk, mark) };
    return this.#mentions.ranges;
  }

  clear() {
    this.setRanges([]);
  }

  setRanges(ranges, mark = null) {
    this.ranges = ranges;
    this.#markKey = mark && keyOf(mark);
    [this.anchor, this.focus] = ranges.length ? [ranges[0][0], ranges.at(-1)[1] - 1] : [null, null];
    this.walking = false;
    this.#desk.redraw();
  }

  /** A range that is exactly a label's selects that label. */
  setRange(start, end) {
    const marks = this.#desk.work.marks.filter((mark) => mark.start === start && mark.end === end);
    this.setRanges([[start, end]], marks.find((mark) => !this.#desk.work.typeOf(mark).passage) ?? marks[0]);
  }

  setMark(mark) {
    this.setRanges([rangeOf(mark)], mark);
  }

  /** From one token to another, in either order, and never out of the first one's body, header or footer. */
  span(anchor, focus) {
    const [first, last] = this.#desk.tokens.pieceAround(anchor);
    focus = Math.min(Math.max(focus, first), last - 1);
    this.setRanges([[Math.min(anchor, focus), Math.max(anchor, focus) + 1]]);
    Object.assign(this, { anchor, focus });
  }

  /** The entity on a token or, failing that, the passage. */
  markAt(token, passagesToo = true) {
    const { work } = this.#desk;
    const marks = work.marks.filter((mark) => mark.start <= token && token < mark.end);
    return marks.find((mark) => !work.typeOf(mark).passage) ?? (passagesToo ? marks[0] : undefined);
  }
}
