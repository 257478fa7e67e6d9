// Draws on the pages that are near: a box for each line of a label, and nothing for any other word.
import { el, refill } from "./dom.js";
import { intersect, rangeOf, subtract } from "./ranges.js";
import { SUREST_FIRST } from "./work.js";

const TAG_HEIGHT = 17;
const percent = (fraction) => `${(100 * fraction).toFixed(3)}%`;

function place({ x0, top, x1, bottom }) {
  return `left: ${percent(x0)}; top: ${percent(top)}; width: ${percent(x1 - x0)}; height: ${percent(bottom - top)}`;
}

export function overlay(desk) {
  const { tokens } = desk;
  const drawn = new Map();
  const onPage =
    (page) =>
    ({ start, end }) =>
      tokens.page[start] <= page && page <= tokens.page[end - 1];

  function boxes(selector, ranges, page) {
    const here = ranges.filter(([start, end]) => onPage(page)({ start, end }));
    return here
      .flatMap(([start, end]) => tokens.boxes(start, end, page))
      .map((box) => el(selector, { style: place(box) }));
  }

  function drawMarks({ page: { number }, marks: layer, element }) {
    const { work } = desk;
    const marks = work.marks
      .filter(onPage(number))
      .map((mark) => ({ mark, lines: tokens.boxes(mark.start, mark.end, number) }));
    const labels = marks.map(({ mark, lines }) => {
      const { colour, passage } = work.typeOf(mark);
      const selector = passage ? "div.mark.passage" : "div.mark";
      return lines.map((box) =>
        el(selector, { "data-status": mark.status, style: `${place(box)}; --type: ${colour}` }),
      );
    });
    const strays = work.strays.flatMap((stray) => stray.boxes).filter(([page]) => page === number);
    const strayBoxes = strays.map(([, [x0, top, x1, bottom]]) =>
      el("div.stray", { style: place({ x0, top, x1, bottom }) }),
    );
    refill(
      layer,
      boxes("div.veil", work.leftOut, number),
      labels,
      strayBoxes,
      tags(marks, number, parseFloat(element.style.height)),
    );
  }

  // Names go in the margin, level with their labels, where they hide no text.
  function tags(marks, page, height) {
    const rows = [];
    for (const { mark, lines } of marks
      .filter(({ lines }) => lines.length)
      .sort((a, b) => a.lines[0].top - b.lines[0].top)) {
      const y = ((lines[0].top + lines[0].bottom) / 2) * height;
      const same = rows.find((row) => row.type === mark.type && y - row.y < TAG_HEIGHT * 0.6);
      if (same)
        Object.assign(same, {
          count: same.count + 1,
          status: SUREST_FIRST.find((status) => [same.status, mark.status].includes(status)),
        });
      else rows.push({ type: mark.type, status: mark.status, y, count: 1 });
    }
    const edge = Math.max(...tokens.linesOn(page).map((line) => line.x1));
    let free = 0;
    const names = rows.map((row) => {
      const { name, colour } = desk.work.typeOf(row);
      const top = Math.max(row.y - TAG_HEIGHT / 2, free);
      // One that has been pushed far down would seem to name another line.
      if (top - row.y > 4 * TAG_HEIGHT) return null;
      free = top + TAG_HEIGHT;
      const text = `${name}${row.status === "suggested" ? "?" : ""}${row.count > 1 ? ` ×${row.count}` : ""}`;
      return el("div.tag", { "data-status": row.status, style: `top: ${top}px; --type: ${colour}` }, text);
    });
    return names.length && el("div.tags", { style: `left: ${percent(Math.max(edge, 0.8))}` }, names);
  }

  function drawRails({ page: { number }, rails: layer }) {
    const { checked, chosenFor } = desk.checking.survey;
    const body = tokens
      .linesOn(number)
      .filter((line) => line.start < tokens.bodyEnd)
      .map(rangeOf);
    const rails = (selector, ranges) =>
      intersect(body, ranges).map(([start, end]) => {
        const { top, bottom } = tokens.box(start, end);
        return el(selector, { style: `top: ${percent(top)}; height: ${percent(bottom - top)}` });
      });
    refill(layer, rails("div.rail.new", subtract(chosenFor, checked)), rails("div.rail.checked", checked));
  }

  function drawLive({ page: { number }, live }) {
    const { ranges, frame, mark, only } = desk.selection;
    const handles = (only ?? []).map((edge, side) => {
      const box = tokens.box(edge - side);
      const style = `left: ${percent(side ? box.x1 : box.x0)}; top: ${percent(box.top)}; height: ${percent(box.bottom - box.top)}`;
      return box.page === number && el("div.handle", { "data-side": side ? "end" : "start", style });
    });
    refill(
      live,
      boxes("div.visited", desk.passage ? [desk.passage] : [], number),
      boxes(
        "div.match",
        desk.matches.filter(([start]) => start !== only?.[0]),
        number,
      ),
      boxes("div.mention", desk.selection.mentions, number),
      boxes(mark ? "div.selected.ring" : "div.selected", ranges, number),
      desk.work.locked ? [] : handles,
      frame?.page === number && el("div.lasso", { style: place(frame) }),
    );
  }

  return () => {
    for (const sheet of drawn.keys()) {
      if (desk.pages.near.has(sheet)) continue;
      for (const layer of [sheet.rails, sheet.marks, sheet.live]) refill(layer);
      drawn.delete(sheet);
    }
    for (const sheet of desk.pages.near) {
      const now = { work: desk.work, height: sheet.element.style.height };
      const before = drawn.get(sheet);
      if (before?.work !== now.work || before.height !== now.height) {
        drawMarks(sheet);
        drawRails(sheet);
      }
      drawLive(sheet);
      drawn.set(sheet, now);
    }
  };
}
