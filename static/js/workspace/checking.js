// Which text has been seen, which is checked, and which is still to be read.
import { memoryOf } from "./memory.js";
import { intersect, overlaps, rangeOf, size, subtract, union } from "./ranges.js";
import { isUndecided, keyOf } from "./work.js";

const LOOK_EVERY = 200;
// A line counts as seen once it has stayed on the screen long enough to skim it with all else that is new there.
const LEAST_LOOKS = 4;
const TOKENS_A_LOOK = 30;

export class Checking {
  #desk;
  #memory;
  #looks = new Map();
  #survey;

  constructor(desk) {
    this.#desk = desk;
    this.#memory = memoryOf(localStorage, "seen", desk.document);
    const kept = this.#memory.recall();
    this.seen = kept?.ranges ?? [];
    if (kept) this.#forgetWhatChanged(kept);
    const timer = setInterval(() => document.hidden || this.#look(), LOOK_EVERY);
    desk.signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** Someone who checks or finishes has seen what is on the screen. */
  seeScreen() {
    this.#see(this.#desk.pages.linesInView());
  }

  /** Someone who chooses to go on has seen what was there for a moment, however dense it is. */
  seeWhatStayed() {
    this.#see([...this.#looks].filter(([, looks]) => looks >= LEAST_LOOKS).map(([line]) => line));
  }

  /** What was seen before a type or a proposal came was not seen with it. Returns how many proposals are new. */
  workReplaced(before) {
    return this.#forgetWhatChanged(basisOf(before));
  }

  /** The state of every section, worked out once for each state of the work and of what is seen. */
  get survey() {
    const { work } = this.#desk;
    if (this.#survey?.work !== work || this.#survey.seen !== this.seen) this.#survey = this.#makeSurvey(work);
    return this.#survey;
  }

  sectionAt(token) {
    return this.survey.sections.find((section) => section.start <= token && token < section.end);
  }

  #makeSurvey(work) {
    const { tokens, document } = this.#desk;
    const types = work.sought.length ? work.sought : work.types.map((type) => type.id);
    const checkedByType = types.map((type) => work.checked.get(type));
    const anyChecked = union(...checkedByType);
    // A suggestion that was undecided when its section was checked leaves a hole, but no more to read.
    const rejected = [...work.rejections].map((key) => key.split(",").slice(1).map(Number));
    const marked = [...work.marks.filter((mark) => mark.status !== "own" || mark.accepted).map(rangeOf), ...rejected];
    const holes = marked.filter(
      ([start, end]) => overlaps(anyChecked, start - 1, end + 1) && !overlaps(anyChecked, start, end),
    );
    const everything = [[0, tokens.length]];
    const unknown = union(...checkedByType.map((checked) => subtract(everything, checked)));
    const unchecked = subtract(unknown, holes);
    const annex = tokens.lines.filter((line) => document.pages[line.page - 1].kind === "annex").map(rangeOf);
    // Where nearly all is new, marks would only be noise, and all is to be read.
    const allNew = work.againFor.length || size(work.newRanges) > 0.95 * size(intersect(annex, [[0, tokens.bodyEnd]]));
    const chosenFor = allNew ? [] : work.newRanges;
    const wanted = subtract(
      intersect(chosenFor.length ? chosenFor : annex.length ? annex : everything, [[0, tokens.bodyEnd]]),
      work.leftOut,
    );
    const toCheck = intersect(wanted, unchecked);
    const seen = subtract(this.seen, work.leftOut);
    const unread = subtract(unchecked, seen);
    const sections = document.sections.map((section) => {
      const { start, end } = section;
      let state = "unseen";
      if (overlaps(work.leftOut, start, end)) state = "left-out";
      else if (!overlaps(unchecked, start, end) && overlaps(anyChecked, start, end)) state = "checked";
      else if (!overlaps(unread, start, end) && overlaps(seen, start, end)) state = "seen";
      else if (overlaps(seen, start, end) || overlaps(anyChecked, start, end)) state = "partly";
      return { ...section, state, isNew: state !== "left-out" && overlaps(chosenFor, start, end) };
    });
    const toRead = subtract(toCheck, seen);
    const checked = subtract(everything, unchecked);
    const progress = 1 - size(toRead) / (size(wanted) || 1);
    return {
      work,
      seen: this.seen,
      sections,
      chosenFor: chosenFor.length ? wanted : [],
      toCheck,
      toRead,
      checked,
      // Without the holes: a proposal that only borders on checked text may never have been on the screen.
      read: union(subtract(everything, unknown), seen),
      progress,
    };
  }

  #look() {
    const lines = document.querySelector("dialog[open], #search:not([hidden])") ? [] : this.#desk.pages.linesInView();
    this.#looks = new Map(lines.map((line) => [line, (this.#looks.get(line) ?? 0) + 1]));
    const needed = Math.max(LEAST_LOOKS, size(subtract(lines.map(rangeOf), this.seen)) / TOKENS_A_LOOK);
    this.#see(lines.filter((line) => this.#looks.get(line) >= needed));
  }

  #see(lines) {
    const fresh = subtract(lines.map(rangeOf), this.seen);
    if (fresh.length) this.#setSeen(union(this.seen, fresh));
  }

  #forgetWhatChanged({ types, proposals }) {
    const { work } = this.#desk;
    const earlier = new Set(proposals);
    const arrived = work.marks.filter((mark) => isUndecided(mark) && !earlier.has(`${keyOf(mark)},${mark.suggestion}`));
    const newType = work.types.some((type) => !types.includes(type.id));
    this.#looks.clear();
    this.#setSeen(newType ? [] : subtract(this.seen, arrived.map(rangeOf)));
    return arrived.length;
  }

  #setSeen(ranges) {
    this.seen = ranges;
    this.#memory.keep({ ranges, ...basisOf(this.#desk.work) });
    this.#desk.redraw();
  }
}

function basisOf(work) {
  // One that lies in checked text or under a label is not drawn, and so is new if it comes out.
  const shown = work.proposals.filter((each) => work.marksByKey.has(keyOf(each)) || work.rejections.has(keyOf(each)));
  const proposals = shown.map((proposal) => `${keyOf(proposal)},${proposal.suggestion}`);
  return { types: work.types.map((type) => type.id), proposals };
}
