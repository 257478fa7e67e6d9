// Finds ranges in a document: search matches, other mentions, and table cells.
import { overlaps } from "./ranges.js";
import { keyOf } from "./work.js";

const JOINS = /^[-‐‑–/&@_.:]$/;
const texts = new WeakMap();

export const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}\s]/gu, "")
    .replace(/[’‘`]/g, "'")
    .toLowerCase();

// Spaces are left out, so that a match does not depend on how the words were split.
function foldedText(tokens) {
  if (!texts.has(tokens)) {
    const cache = new Map();
    const words = tokens.words.map((word, token) => {
      const breaksWord = word === "-" && !tokens.space[token] && tokens.lineAt(token).end === token + 1;
      return breaksWord ? "" : (cache.get(word) ?? cache.set(word, fold(word)).get(word));
    });
    const text = words.join("");
    const tokenAt = new Uint32Array(text.length + 1).fill(tokens.length);
    const offsets = new Uint32Array(words.length + 1);
    words.forEach((word, token) => {
      offsets[token + 1] = offsets[token] + word.length;
      tokenAt.fill(token, offsets[token], offsets[token + 1]);
    });
    texts.set(tokens, { text, tokenAt, offsets });
  }
  return texts.get(tokens);
}

function occurrences(tokens, wanted, wholeWords) {
  const { text, tokenAt, offsets } = foldedText(tokens);
  const found = [];
  for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; at = text.indexOf(wanted, at + 1)) {
    const [start, end] = [tokenAt[at], tokenAt[at + wanted.length - 1] + 1];
    const fromWordStart = offsets[start] === at;
    const fits = wholeWords ? fromWordStart && offsets[end] === at + wanted.length : fromWordStart || end === start + 1;
    if (fits && start >= (found.at(-1)?.[1] ?? 0) && end <= tokens.pieceAround(start)[1]) found.push([start, end]);
  }
  return found.sort((first, second) => tokens.place(first[0]) - tokens.place(second[0]));
}

/** Whatever the case and the accents. */
export const search = (tokens, query) => occurrences(tokens, fold(query), false);

/** Not where a person has decided otherwise, within another label, or on pages that are folded away. */
export function mentionsOf({ tokens, work, pages }, mark) {
  const { text, offsets } = foldedText(tokens);
  const isOneWord = mark.end - mark.start === 1;
  return occurrences(tokens, text.slice(offsets[mark.start], offsets[mark.end]), true).filter(([start, end]) => {
    const mention = { type: mark.type, start, end };
    const same = (other) => keyOf(other) === keyOf(mention) && other.status !== "own";
    const [wordStart, wordEnd] = [wordAround(tokens, start)[0], wordAround(tokens, end - 1)[1]];
    // Two cells that hold 1 and 2 are no mention of 12, and neither is a part of 12-14.
    const standsAlone = wordStart >= start && wordEnd <= end && !(isOneWord && tokens.text(start, end).includes(" "));
    return (
      start !== mark.start &&
      standsAlone &&
      !pages.isFolded(start) &&
      !overlaps(work.leftOut, start, end) &&
      !work.rejections.has(keyOf(mention)) &&
      work.marksUnder(mention).every(same)
    );
  });
}

/** A token with those that hyphens and the like join to it, as in Jean-Luc or L-1234. */
export function wordAround(tokens, token) {
  const [first, last] = tokens.pieceAround(token);
  const joins = (at) => JOINS.test(tokens.words[at]) && !tokens.space[at - 1] && !tokens.space[at];
  let [start, end] = [token, token + 1];
  while (start - 2 >= first && joins(start - 1) && !tokens.isPunctuation(start - 2)) start -= 2;
  while (end + 2 <= last && joins(end) && !tokens.isPunctuation(end + 1)) end += 2;
  return [start, end];
}

/** For each line that a rectangle crosses, the tokens whose middles it holds. */
export function cellsIn(tokens, frame) {
  const holds = ({ x0, top, x1, bottom }) => {
    const [x, y] = [(x0 + x1) / 2, (top + bottom) / 2];
    return frame.x0 <= x && x <= frame.x1 && frame.top <= y && y <= frame.bottom;
  };
  const parts = tokens.linesOn(frame.page).flatMap(({ start, end }) => {
    while (start < end && !holds(tokens.box(start))) start++;
    while (start < end && !holds(tokens.box(end - 1))) end--;
    return saysSomething(tokens, start, end) ? [[start, end]] : [];
  });
  return joinWrapped(tokens, parts);
}

/** The cells of the same kind from this token's cell down to the end of its table. */
export function columnFrom(tokens, token, headingStarts) {
  const first = tokens.lineAt(token);
  const lines = tokens.linesOn(first.page).filter((line) => line.start < tokens.bodyEnd);
  const height = first.bottom - first.top;
  const hasNeighbour = (line) =>
    lines.some((other) => other !== line && Math.abs(other.bottom - line.bottom) < height / 2);
  const below = lines.filter((line) => line.top > first.top + height / 2).sort((a, b) => a.top - b.top);
  const cells = [first];
  let reached = first.bottom;
  for (const line of below) {
    if (line.top - reached > 4 * height || (headingStarts.includes(line.start) && !hasNeighbour(line))) break;
    reached = Math.max(reached, line.bottom);
    if (line.x1 <= first.x0 || line.x0 >= first.x1 || !saysSomething(tokens, line.start, line.end)) continue;
    if (!hasNeighbour(line) && line.x1 - line.x0 > Math.max(2 * (first.x1 - first.x0), 0.5)) break;
    if (isFigure(tokens, line) === isFigure(tokens, first)) cells.push(line);
  }
  return joinWrapped(
    tokens,
    cells.map(({ start, end }) => [start, end]),
  );
}

/** In a table that is read row by row, lines that follow each other closely are one cell's. */
function joinWrapped(tokens, parts) {
  const follows = (index) => index > 0 && parts[index - 1][1] === parts[index][0];
  if (parts.every((_, index) => !index || follows(index))) return parts;
  const cells = [];
  for (const [index, [start, end]] of parts.entries()) {
    const [above, line] = [tokens.lineAt(start - 1), tokens.lineAt(start)];
    const wraps = follows(index) && line.top - above.bottom < (line.bottom - line.top) / 2 && !isFigure(tokens, line);
    cells.push([wraps ? cells.pop()[0] : start, end]);
  }
  return cells;
}

function isFigure(tokens, { start, end }) {
  const text = tokens.text(start, end);
  return /\d/.test(text) && !/\p{L}{4}/u.test(text);
}

// A dash stands for an empty cell.
const saysSomething = (tokens, start, end) => /[\p{L}\p{N}]/u.test(tokens.text(start, end));
