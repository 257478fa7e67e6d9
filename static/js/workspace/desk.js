// One open document, and the parts of the page that work on it.
import { toast } from "../toast.js";
import { Checking } from "./checking.js";
import { dock } from "./dock.js";
import { byId, count } from "./dom.js";
import { Editor } from "./editor.js";
import { header } from "./header.js";
import { keys } from "./keys.js";
import { legend, showGuideline } from "./legend.js";
import { outline } from "./outline.js";
import { overlay } from "./overlay.js";
import { Pages } from "./pages.js";
import { pointer } from "./pointer.js";
import { currentSection, goTo, startOf } from "./reading.js";
import { closeSearch } from "./search.js";
import { Selection } from "./selection.js";
import { Tokens } from "./tokens.js";

export class Desk {
  #closer = new AbortController();
  #parts = [];
  #frame = 0;
  /** Every listener of this document ends with it. */
  signal = this.#closer.signal;
  showGuideline = showGuideline;
  matches = [];
  /** The range that someone was sent here to check. */
  passage = null;
  jumpedTo = -1;
  /** While a finish or a skip is on its way. */
  leaving = false;

  /** `ways` has `back`, `goBack`, `openNext`, `reload` and `catchUpCurrent`. */
  constructor(content, ways) {
    Object.assign(this, ways, { document: content, tokens: new Tokens(content.tokens) });
    this.editor = new Editor(this, content.work);
    this.selection = new Selection(this);
    this.pages = new Pages(this);
    this.checking = new Checking(this);
    this.#parts = [overlay, header, outline, legend, dock].map((part) => part(this));
    pointer(this);
    keys(this);
    byId("stage").addEventListener("scroll", () => this.redraw(), { signal: this.signal, passive: true });
  }

  get work() {
    return this.editor.work;
  }

  /** At a range or a page if one is asked for, and otherwise at the first text to read. */
  start({ at, page, token }) {
    const { tokens, selection, pages } = this;
    const [first] = this.work.state === "finished" && !this.work.againFor.length ? [] : this.checking.survey.toCheck;
    if (at && at[0] < at[1] && at[1] <= tokens.length && at[1] <= tokens.pieceAround(at[0])[1]) {
      selection.setRange(...at);
      if (!selection.mark && this.back) {
        this.passage = at;
        selection.clear();
      }
      pages.reveal(at[0]);
    } else if (page >= 1 && page <= pages.sheets.length) pages.revealBox({ page }, true);
    else if (token !== undefined) goTo(this, token);
    else if (first) {
      this.jumpedTo = startOf(this, first[0]);
      if (
        tokens.box(this.jumpedTo).top > 0.3 ||
        pages.sheets.find((sheet) => !sheet.reason)?.page.number !== tokens.page[this.jumpedTo]
      ) {
        goTo(this, this.jumpedTo);
      }
    }
    pages.loadScreen();
    byId("stage").focus({ preventScroll: true });
  }

  /** Before the next frame, however often it is asked for. */
  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.signal.aborted) return;
      this.section = currentSection(this);
      for (const draw of this.#parts) draw();
    });
  }

  workReplaced(before) {
    const arrived = this.checking.workReplaced(before);
    if (arrived) toast(`${count(arrived, "more label")} ${arrived === 1 ? "is" : "are"} filled in here now.`);
    this.redraw();
  }

  close() {
    this.#closer.abort();
    closeSearch();
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  }
}
