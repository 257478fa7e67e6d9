// The mouse on the pages: click, drag, double-click, shift-click, a label's ends, and the column's rectangle.
import { byId } from "./dom.js";
import { cellsIn, wordAround } from "./finding.js";
import { resize } from "./labeling.js";
import { overlaps } from "./ranges.js";

const stage = byId("stage");
const LEAST_DRAG = 4;
const SCROLL_EDGE = 28;
const SEPARATORS = /^[,;:]$/;

export function pointer(desk) {
  const { tokens, pages, selection, signal } = desk;

  /** The token nearest to a point, within the body, header or footer of another. */
  function tokenAt(point, pieceOf) {
    const [first, last] = tokens.pieceAround(pieceOf);
    return tokens.nearest(point, (line) => first <= line.start && line.end <= last)?.token;
  }

  // A drag takes in each word that it touches, but a punctuation mark only once it has passed the middle.
  function reaches(token, point, isStart) {
    const { x0, x1 } = tokens.box(token);
    const slack = tokens.isPunctuation(token) ? (x1 - x0) / 2 : 0.001;
    return isStart ? point.x < x1 - slack : point.x > x0 + slack;
  }

  function dragWords(from, anchor) {
    return (event) => {
      const to = pages.pointOf(event);
      const focus = to && tokenAt(to, anchor);
      if (focus == null) return;
      const [[first, firstPoint], [last, lastPoint]] = [
        [anchor, from],
        [focus, to],
      ].sort((a, b) => a[0] - b[0]);
      let [start, end] = [first, last];
      if (start < end && !reaches(start, firstPoint, true)) start++;
      if (start < end && !reaches(end, lastPoint, false)) end--;
      // Overshooting onto a comma is far more common than wanting one.
      if (start < end && SEPARATORS.test(tokens.words[end])) end--;
      if (start < end && SEPARATORS.test(tokens.words[start])) start++;
      if (anchor <= focus) selection.span(start, end);
      else selection.span(end, start);
    };
  }

  function dragEnd(event, side) {
    const { mark, only } = selection;
    const fixed = side === "start" ? only[1] - 1 : only[0];
    const move = (event) => {
      const point = pages.pointOf(event);
      const token = point && tokenAt(point, fixed);
      if (token != null) selection.span(fixed, token);
    };
    follow(event, move, () => mark && resize(desk, mark, ...selection.only));
  }

  function dragColumn(event, from) {
    const move = (event) => {
      const to = pages.pointOf(event, from.page);
      const [[x0, x1], [top, bottom]] = [
        [from.x, to.x],
        [from.y, to.y],
      ].map((pair) => pair.sort((a, b) => a - b));
      selection.frame = { page: from.page, x0, top, x1, bottom };
      selection.setRanges(cellsIn(tokens, selection.frame));
    };
    follow(
      event,
      move,
      () => {
        selection.frame = null;
        desk.redraw();
      },
      () => toggleCell(from),
    );
  }

  function toggleCell(point) {
    const { token } = tokens.nearest(point);
    const { start, end } = tokens.lineAt(token);
    const others = selection.ranges.filter((range) => !overlaps([range], start, end));
    const cells = others.length < selection.ranges.length ? others : [...others, [start, end]];
    selection.setRanges(cells.sort((first, second) => first[0] - second[0]));
  }

  /** Calls `move` while the button is down, scrolling at the edges, and then `drop` or, without a drag, `click`. */
  function follow(down, move, drop, click) {
    const dragging = new AbortController();
    const options = { signal: AbortSignal.any([dragging.signal, signal]) };
    let latest = null;
    const scrollOn = () => {
      if (options.signal.aborted) return;
      const { top, bottom } = stage.getBoundingClientRect();
      const beyond =
        Math.min(latest.clientY - top - SCROLL_EDGE, 0) + Math.max(latest.clientY - bottom + SCROLL_EDGE, 0);
      // A drag along the first or last line on the screen should stay there.
      if (Math.abs(latest.clientY - down.clientY) > SCROLL_EDGE) stage.scrollTop += beyond / 3;
      requestAnimationFrame(scrollOn);
    };
    addEventListener(
      "mousemove",
      (event) => {
        if (!latest && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < LEAST_DRAG) return;
        if (!latest) requestAnimationFrame(scrollOn);
        move((latest = event));
      },
      options,
    );
    stage.addEventListener("scroll", () => latest && move(latest), options);
    addEventListener(
      "mouseup",
      () => {
        dragging.abort();
        if (latest) drop();
        else click?.();
      },
      options,
    );
  }

  const settle = () => selection.only && !selection.mark && selection.setRange(...selection.only);

  stage.addEventListener(
    "mousedown",
    (event) => {
      if (event.button || event.target === stage || event.target.closest("button")) return;
      event.preventDefault();
      stage.focus({ preventScroll: true });
      const point = pages.pointOf(event);
      const hit = point && tokens.nearest(point);
      if (!hit) return selection.clear();
      if (event.altKey || event.ctrlKey || event.metaKey) return dragColumn(event, point);
      if (event.shiftKey && selection.only) return extendTo(point);
      if (event.target.dataset.side && event.detail === 1) return dragEnd(event, event.target.dataset.side);
      const { start, end } = tokens.lineAt(hit.token);
      const mark = selection.markAt(hit.token);
      if (!hit.touches) selection.clear();
      else if (event.detail === 2) selection.setRange(...wordAround(tokens, hit.token));
      else if (event.detail > 2) selection.setRange(start, end);
      else if (mark) selection.setMark(mark);
      else selection.span(hit.token, hit.token);
      follow(event, dragWords(point, hit.token), settle);
    },
    { signal },
  );

  function extendTo(point) {
    const {
      mark,
      only: [start, end],
    } = selection;
    const token = tokenAt(point, start);
    if (token == null) return;
    selection.span(token < start ? end - 1 : start, token);
    if (mark) resize(desk, mark, ...selection.only);
  }

  let zoomed = 0;
  stage.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      if (event.timeStamp - zoomed > 120) {
        zoomed = event.timeStamp;
        pages.stepZoom(-Math.sign(event.deltaY));
      }
    },
    { signal, passive: false },
  );
}
