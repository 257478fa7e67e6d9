// The types with their keys and guidelines, and the document's labels by type.
import { byId, el, fill, refill, typeName } from "./dom.js";
import { applyType } from "./labeling.js";
import { walk } from "./moving.js";
import { SUREST_FIRST } from "./work.js";

const MOST_VALUES = 60;

export function showGuideline(type) {
  fill(
    byId("guideline"),
    type && [el("b", {}, `${type.name}. `), type.guideline || "No guideline has been written for it."],
  );
}

export function legend(desk) {
  const { tokens } = desk;
  let drawn = {};
  for (const list of ["types", "labels"]) fill(byId(list));

  function typeButton(type) {
    const explain = () => showGuideline(type);
    const onclick = () => {
      applyType(desk, type);
      byId("stage").focus({ preventScroll: true });
    };
    const dimmed = !desk.work.locked && !desk.work.editable.includes(type.id);
    return el(
      "button.entry",
      { "data-id": type.id, title: type.guideline, disabled: dimmed, onclick, onmouseenter: explain, onfocus: explain },
      typeName(type),
      type.passage && el("span.muted.small", {}, "passage"),
      type.key && el("kbd", {}, type.key.toUpperCase()),
    );
  }

  const groupOf = (mark) => `${mark.type},${mark.status} ${mark.correction || tokens.text(mark.start, mark.end)}`;
  const visit = (id) =>
    walk(
      desk,
      1,
      desk.work.marks.filter((mark) => groupOf(mark) === id),
    );

  /** Labels with the same value share a row, and clicks go through them. */
  function values(type, marks) {
    const ordered = SUREST_FIRST.flatMap((status) => marks.filter((mark) => mark.status === status));
    const groups = Map.groupBy(ordered, groupOf);
    const style = `--type: ${type.colour}`;
    const rows = [...groups].slice(0, MOST_VALUES).map(([id, same]) => {
      const text = id.slice(id.indexOf(" ") + 1);
      return el(
        "button.entry",
        { "data-id": id, title: text, style, onclick: () => visit(id) },
        el("i", { "data-status": same[0].status }),
        el("span.truncate", {}, text),
        el("span.muted.small", {}, same.length > 1 ? `×${same.length}` : `p. ${tokens.page[same[0].start]}`),
      );
    });
    const more = groups.size > MOST_VALUES && el("p.muted.small", {}, `and ${groups.size - MOST_VALUES} more`);
    const head = el("h3", {}, typeName(type), el("span.muted.small", {}, String(marks.length)));
    return [head, rows, more];
  }

  showGuideline(desk.work.typesById.get(desk.work.sought[0]) ?? desk.work.types[0]);
  return () => {
    const {
      work,
      selection: { mark },
    } = desk;
    if (mark && mark !== drawn.mark) showGuideline(work.typeOf(mark));
    if (work.types !== drawn.work?.types) refill(byId("types"), work.types.map(typeButton));
    if (work !== drawn.work) {
      const byType = Map.groupBy(work.marks, (mark) => mark.type);
      const sections = work.types
        .filter((type) => byType.has(type.id))
        .map((type) => values(type, byType.get(type.id)));
      refill(
        byId("labels"),
        sections.length ? sections : el("p.muted.small", {}, "None yet. Drag over some words and press a type’s key."),
      );
    }
    drawn = { work, mark };
  };
}
