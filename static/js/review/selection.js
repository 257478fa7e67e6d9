/** The cursor in a grid of cards, and the range between it and an anchor. */
export class Selection {
  cursor = 0;
  anchor = 0;

  constructor(cards, onMove) {
    this.cards = cards;
    this.onMove = onMove;
  }

  get current() {
    return this.cards[this.cursor];
  }

  get chosen() {
    return this.cards.slice(Math.min(this.cursor, this.anchor), Math.max(this.cursor, this.anchor) + 1);
  }

  get columns() {
    return this.cards.filter((card) => card.offsetTop === this.cards[0].offsetTop).length;
  }

  moveTo(index, extend = false) {
    if (!this.cards.length) return;
    this.cursor = Math.max(0, Math.min(index, this.cards.length - 1));
    if (!extend) this.anchor = this.cursor;
    const chosen = new Set(this.chosen);
    for (const card of this.cards) {
      card.setAttribute("aria-selected", chosen.has(card));
      card.tabIndex = card === this.current ? 0 : -1;
    }
    this.current.focus({ preventScroll: true });
    this.current.scrollIntoView({ block: "nearest" });
    this.onMove(this.current);
  }

  selectAll() {
    this.anchor = this.cards.length - 1;
    this.moveTo(0, true);
  }
}
