import { toast } from "../toast.js";

// How much of a card's border and padding may be cut off.
const SLACK = 4;

/** Which cards have been in view, from their top to their bottom and with their crops. Only those can be decided. */
export class Sight {
  tops = new Set();
  bottoms = new Set();

  constructor(cards, dock) {
    this.cards = cards;
    this.dock = dock;
    // What only flew past does not count, and nor does the top of a page that opens further down.
    history.scrollRestoration = "manual";
    addEventListener("scrollend", () => this.look());
    // An image's load does not bubble.
    document.addEventListener("load", () => this.look(), true);
    this.look();
  }

  look() {
    const floor = this.dock?.getBoundingClientRect().top;
    for (const card of this.cards) {
      // A crop that failed is complete too: its card then says all in words.
      if (!card.querySelector("img").complete) continue;
      const { top, bottom } = card.getBoundingClientRect();
      if (top >= -SLACK && top < floor) this.tops.add(card);
      if (bottom > 0 && bottom <= floor + SLACK) this.bottoms.add(card);
    }
  }

  hasShown(card) {
    if (!this.tops.has(card) || !this.bottoms.has(card)) this.look();
    return this.tops.has(card) && this.bottoms.has(card);
  }

  bringIn(card) {
    if (!card.querySelector("img").complete) toast("Some crops are still loading, so their values are undecided.");
    const tall = card.offsetHeight > this.dock.getBoundingClientRect().top / 2;
    card.scrollIntoView({ block: tall && this.tops.has(card) ? "end" : "start" });
  }
}
