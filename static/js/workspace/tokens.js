// A document's tokens: their text, and where they lie. Positions are fractions of a page.

// A pointer belongs to the line that it is level with, rather than to a nearer word above or below.
const WEIGHT_OF_HEIGHT = 8;

function decode(text, Kind) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return new Kind(bytes.buffer);
}

export class Tokens {
  #boxes;
  #linesByPage = new Map();

  constructor({ words, bodyEnd, box, page, space, stream, lineStarts }) {
    Object.assign(this, { words, bodyEnd, length: words.length });
    this.#boxes = decode(box, Uint16Array);
    this.page = decode(page, Uint16Array);
    this.space = decode(space, Uint8Array);
    this.stream = decode(stream, Uint8Array);
    this.lineOf = new Uint32Array(words.length);
    this.lines = lineStarts.slice(0, -1).map((start, index) => {
      const end = lineStarts[index + 1];
      const line = { index, start, end, ...this.box(start, end) };
      this.lineOf.fill(index, start, end);
      if (!this.#linesByPage.has(line.page)) this.#linesByPage.set(line.page, []);
      this.#linesByPage.get(line.page).push(line);
      return line;
    });
  }

  linesOn(page) {
    return this.#linesByPage.get(page) ?? [];
  }

  lineAt(token) {
    return this.lines[this.lineOf[token]];
  }

  text(start, end) {
    return this.words
      .slice(start, end)
      .map((word, index) => (this.space[start + index] ? `${word} ` : word))
      .join("")
      .trimEnd();
  }

  isPunctuation(token) {
    return !/[\p{L}\p{N}]/u.test(this.words[token]);
  }

  /** The box around tokens of one page. */
  box(start, end = start + 1) {
    const boxes = this.#boxes;
    let [x0, top, x1, bottom] = [Infinity, Infinity, 0, 0];
    for (let at = 4 * start; at < 4 * end; at += 4) {
      x0 = Math.min(x0, boxes[at]);
      top = Math.min(top, boxes[at + 1]);
      x1 = Math.max(x1, boxes[at + 2]);
      bottom = Math.max(bottom, boxes[at + 3]);
    }
    return { page: this.page[start], x0: x0 / 65535, top: top / 65535, x1: x1 / 65535, bottom: bottom / 65535 };
  }

  /** A box for each line of a range on one page. */
  boxes(start, end, page) {
    const lines = this.linesOn(page).filter((line) => line.start < end && start < line.end);
    return lines.map((line) => this.box(Math.max(start, line.start), Math.min(end, line.end)));
  }

  /** The widest range that a label on this token may have: the body, or one header, footer or stamp. */
  pieceAround(token) {
    if (token < this.bodyEnd) return [0, this.bodyEnd];
    const lines = this.linesOn(this.page[token]).filter((line) => this.stream[line.start] === this.stream[token]);
    return [lines[0].start, lines.at(-1).end];
  }

  /** The nearest token on the lines that pass a test, and how far the point lies outside it. */
  nearest({ page, x, y }, passes = () => true) {
    let best = null;
    for (const line of this.linesOn(page).filter(passes)) {
      for (let token = line.start; token < line.end; token++) {
        const box = this.box(token);
        const across = Math.max(box.x0 - x, x - box.x1, 0);
        const down = Math.max(box.top - y, y - box.bottom, 0);
        // The boxes of tightly set lines overlap, and then the nearer middle decides.
        const distance = across + WEIGHT_OF_HEIGHT * down + Math.abs(y - (box.top + box.bottom) / 2) / 10;
        if (!best || distance < best.distance) best = { token, distance, touches: across < 0.008 && down < 0.004 };
      }
    }
    return best;
  }

  /** The token above (-1) or below (1) another as printed, going on to the next page that has text. */
  stepVertically(token, direction) {
    const { page, x0, top, bottom } = this.box(token);
    const middle = (line) => (line.top + line.bottom) / 2;
    const beyond = (line) => (direction > 0 ? middle(line) > bottom : middle(line) < top);
    let found = this.nearest({ page, x: x0, y: direction > 0 ? bottom : top }, beyond);
    const pages = [...this.#linesByPage.keys()].filter((other) => (other - page) * direction > 0);
    if (!found && pages.length) {
      const next = direction > 0 ? Math.min(...pages) : Math.max(...pages);
      found = this.nearest({ page: next, x: x0, y: direction > 0 ? 0 : 1 });
    }
    return found?.token ?? token;
  }

  /** A number that sorts tokens as a reader meets them: running text among the body of its page. */
  place(token) {
    const part = token < this.bodyEnd ? 1 : this.box(token).top < 0.5 ? 0 : 2;
    return (3 * this.page[token] + part) * this.length + token;
  }
}
