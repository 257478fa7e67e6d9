// The scroll of pages: folding, zoom, and images that load as they come near.
import { byId, el, fill } from "./dom.js";
import { covers } from "./ranges.js";
import { imageOf, pixelsFor, room, stepZoom, widthOf } from "./zoom.js";

const stage = byId("stage");
// Pages that only flash past are not worth rendering.
const SCROLL_PAUSE = 90;
const REASONS = { form: "form", blank: "blank", "left-out": "left out for this cluster" };

export class Pages {
  #desk;
  #timer;
  /** The sheets on or close to the screen, which alone have labels drawn. */
  near = new Set();

  constructor(desk) {
    this.#desk = desk;
    const hasAnnex = desk.document.pages.some((page) => page.kind === "annex");
    this.sheets = desk.document.pages.map((page) => this.#makeSheet(page, hasAnnex));
    fill(stage, el("div.sheets", {}, this.#withFolds()));
    this.#resize();
    stage.scrollTo(0, 0);

    const { signal } = desk;
    const nearness = new IntersectionObserver((entries) => this.#cameAndWent(entries), {
      root: stage,
      rootMargin: "120% 0px",
    });
    for (const sheet of this.sheets) nearness.observe(sheet.element);
    const sizes = new ResizeObserver(() => this.#resize());
    sizes.observe(stage);
    signal.addEventListener("abort", () => [nearness, sizes].forEach((observer) => observer.disconnect()));
    stage.addEventListener("scroll", () => this.#loadSoon(), { signal, passive: true });
  }

  stepZoom(direction) {
    const middle = (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight;
    stepZoom(direction);
    this.#resize();
    stage.scrollTo((stage.scrollWidth - stage.clientWidth) / 2, middle * stage.scrollHeight - stage.clientHeight / 2);
    this.#desk.redraw();
  }

  isFolded(token) {
    return this.sheets[this.#desk.tokens.page[token] - 1].element.hidden;
  }

  /** Scroll so that a token is on the screen; with `toTop`, so that one reads on from it. */
  reveal(token, toTop = false) {
    this.revealBox(this.#desk.tokens.box(token), toTop);
  }

  revealBox({ page, x0 = 0.5, top = 0, bottom = 0 }, toTop) {
    const sheet = this.sheets[page - 1];
    if (sheet.element.hidden) sheet.fold.click();
    const view = stage.getBoundingClientRect();
    const paper = sheet.element.getBoundingClientRect();
    const [above, below] = [top, bottom].map((y) => paper.top + y * paper.height - view.top);
    const across = paper.left + x0 * paper.width - view.left;
    if (toTop) stage.scrollTop += above - 48;
    else if (above < 24 || below > stage.clientHeight - 40) stage.scrollTop += above - stage.clientHeight / 3;
    if (across < 0 || across > stage.clientWidth - 80) stage.scrollLeft += across - stage.clientWidth / 3;
    this.loadScreen();
  }

  /** Without waiting for the scrolling to pause. */
  loadScreen() {
    for (const { sheet } of this.#onScreen()) {
      this.near.add(sheet);
      this.#load(sheet);
    }
    this.#desk.redraw();
  }

  /** The lines that are wholly on the screen, of the pages whose image has come. */
  linesInView(evenWithoutImage = false) {
    const view = stage.getBoundingClientRect();
    return this.#onScreen(this.near).flatMap(({ sheet, paper }) => {
      if (!evenWithoutImage && sheet.element.dataset.image !== "shown") return [];
      return this.#desk.tokens.linesOn(sheet.page.number).filter((line) => {
        const x = paper.left + ((line.x0 + line.x1) / 2) * paper.width;
        const level =
          paper.top + line.top * paper.height >= view.top && paper.top + line.bottom * paper.height <= view.bottom;
        return level && x >= view.left && x <= view.right;
      });
    });
  }

  /** Where a mouse event falls on the nearest page, or on a given one. */
  pointOf({ clientX, clientY }, number) {
    const gap = ({ paper }) => Math.max(paper.top - clientY, clientY - paper.bottom);
    const shown = number ? [measured(this.sheets[number - 1])] : this.#onScreen(this.near);
    const [nearest] = shown.sort((first, second) => gap(first) - gap(second));
    if (!nearest) return null;
    const { sheet, paper } = nearest;
    return {
      page: sheet.page.number,
      x: (clientX - paper.left) / paper.width,
      y: (clientY - paper.top) / paper.height,
    };
  }

  #onScreen(sheets = this.sheets) {
    const view = stage.getBoundingClientRect();
    return [...sheets]
      .map(measured)
      .filter(({ paper }) => paper.height && paper.bottom > view.top && paper.top < view.bottom);
  }

  #makeSheet(page, hasAnnex) {
    const { tokens, work } = this.#desk;
    const body = tokens.linesOn(page.number).filter((line) => line.start < tokens.bodyEnd);
    let reason = page.kind === "blank" || (page.kind === "form" && hasAnnex) ? page.kind : "";
    if (!reason && body.length && covers(work.leftOut, body[0].start, body.at(-1).end)) reason = "left-out";
    const image = el("img", { alt: `Page ${page.number}`, draggable: "false", decoding: "async" });
    const [rails, marks, live] = [el("div.rails"), el("div.marks"), el("div.live")];
    const retry = el("button.retry", { onclick: () => this.#load(sheet) }, "This page’s image did not come. Try again");
    const element = el(
      "div.sheet",
      { "data-page": page.number, hidden: Boolean(reason) },
      image,
      rails,
      marks,
      live,
      retry,
    );
    const sheet = { page, reason, element, image, rails, marks, live };
    image.onload = () => (element.dataset.image = "shown");
    image.onerror = () => {
      image.removeAttribute("src");
      element.dataset.image = "failed";
    };
    return sheet;
  }

  #withFolds() {
    const runs = [];
    for (const sheet of this.sheets) {
      if (runs.at(-1)?.[0].reason === sheet.reason) runs.at(-1).push(sheet);
      else runs.push([sheet]);
    }
    return runs.map((run) => [run[0].reason && this.#makeFold(run), run.map((sheet) => sheet.element)]);
  }

  #makeFold(run) {
    const [first, last] = [run[0].page.number, run.at(-1).page.number];
    const action = el("b", {}, "Show");
    const text = `${first === last ? `Page ${first}` : `Pages ${first}–${last}`}: ${REASONS[run[0].reason]}`;
    const fold = el("button.fold", { "aria-expanded": "false" }, text, action);
    fold.onclick = () => {
      const open = run[0].element.hidden;
      for (const sheet of run) sheet.element.hidden = !open;
      fold.ariaExpanded = open;
      action.textContent = open ? "Fold away" : "Show";
      this.loadScreen();
    };
    for (const sheet of run) sheet.fold = fold;
    return fold;
  }

  #resize() {
    // Measured once, since measuring after each change would lay out all the pages again.
    const most = room();
    for (const { page, element } of this.sheets) {
      const width = widthOf(page, most);
      element.style.cssText = `width: ${width}px; height: ${Math.round((width * page.height) / page.width)}px`;
    }
    this.#loadSoon();
    this.#desk.redraw();
  }

  #cameAndWent(entries) {
    for (const { target, isIntersecting } of entries) {
      const sheet = this.sheets[target.dataset.page - 1];
      if (isIntersecting) this.near.add(sheet);
      else this.near.delete(sheet);
    }
    this.#loadSoon();
    this.#desk.redraw();
  }

  #loadSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      // The pages on the screen first, since the server renders on demand.
      await Promise.allSettled(this.#onScreen(this.near).map(({ sheet }) => this.#load(sheet)));
      for (const sheet of this.near) this.#load(sheet);
    }, SCROLL_PAUSE);
  }

  #load(sheet) {
    const { image, page, element } = sheet;
    if (this.#desk.signal.aborted || (image.hasAttribute("src") && sheet.pixels >= pixelsFor(page))) return null;
    image.src = imageOf(page);
    if (element.dataset.image === "failed") delete element.dataset.image;
    sheet.pixels = pixelsFor(page);
    return image.decode().catch(() => null);
  }
}

const measured = (sheet) => ({ sheet, paper: sheet.element.getBoundingClientRect() });
