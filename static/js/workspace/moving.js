// Moving through a document from the keyboard.
import { toast } from "../toast.js";
import { byId } from "./dom.js";
import { overlaps } from "./ranges.js";
import { isUndecided } from "./work.js";

/** The first token on the screen, the body's if there is one. */
export function firstInView({ pages, tokens }) {
  const starts = pages.linesInView(true).map((line) => line.start);
  return starts.length ? Math.min(...starts) : Math.min(0, tokens.length - 1);
}

export function selectionInView({ selection, pages }) {
  const [start] = selection.ranges[0] ?? [];
  return pages.linesInView(true).some((line) => line.start <= start && start < line.end);
}

/** The filled-in labels and suggestions that wait for a decision, outside what is folded or left out. */
export function undecided({ work, pages }) {
  const offered = (mark) => !pages.isFolded(mark.start) && !overlaps(work.leftOut, mark.start, mark.end);
  return work.marks.filter((mark) => isUndecided(mark) && offered(mark));
}

/** To the next (1) or previous (-1) of some marks: by default, those that are undecided. */
export function walk(desk, direction, marks = undecided(desk)) {
  const { tokens, selection, pages } = desk;
  if (!marks.length) {
    selection.walking = false;
    return toast("No filled-in label is left to decide on.", "good");
  }
  const ordered = [...marks].sort((first, second) => tokens.place(first.start) - tokens.place(second.start));
  if (direction < 0) ordered.reverse();
  const selected = selectionInView(desk);
  const inView = pages.linesInView(true).map((line) => tokens.place(line.start));
  const from = selected ? tokens.place(selection.ranges[0][0]) : Math.min(...inView) - 0.5;
  const index = selected ? ordered.indexOf(selection.mark) : -1;
  const next =
    (index >= 0 ? ordered[index + 1] : ordered.find((mark) => (tokens.place(mark.start) - from) * direction >= 0)) ??
    ordered[0];
  selection.setMark(next);
  selection.walking = isUndecided(next);
  pages.reveal(next.start);
}

/** An arrow key: `across` or `down` is 1 or -1. */
export function moveCursor(desk, across, down, extend) {
  const { tokens, selection, pages } = desk;
  if (!tokens.length) return;
  let target = firstInView(desk);
  if (selectionInView(desk) || (extend && selection.only)) {
    const edge = extend ? selection.focus : across > 0 ? selection.ranges.at(-1)[1] - 1 : selection.ranges[0][0];
    target = down ? tokens.stepVertically(edge, down) : Math.min(Math.max(edge + across, 0), tokens.length - 1);
    if (extend && target >= tokens.bodyEnd && edge < tokens.bodyEnd)
      target = nextBodyLine(tokens, edge, down || across);
    if (extend) selection.span(selection.anchor, target);
  } else if (down) {
    return byId("stage").scrollBy(0, 60 * down);
  } else {
    extend = false;
  }
  const mark = selection.markAt(target, false);
  if (!extend && mark && mark !== selection.mark) selection.setMark(mark);
  else if (!extend) selection.span(target, target);
  pages.reveal(selection.focus);
}

function nextBodyLine(tokens, token, direction) {
  const line = tokens.lineAt(token);
  return Math.min(Math.max(direction > 0 ? line.end : line.start - 1, 0), tokens.bodyEnd - 1);
}
