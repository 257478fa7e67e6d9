// Finds a type by a few letters of its name.
import { answerOf, byId, el, fill, typeName } from "./dom.js";
import { fold } from "./finding.js";
import { applyType } from "./labeling.js";

const [dialog, field, list] = ["palette", "palette-text", "palette-types"].map(byId);

/** Lower is better: the start of the name, then anywhere in it, then its letters in order. Null for no match. */
function rank(name, query) {
  const [text, wanted] = [fold(name), fold(query)];
  if (text.includes(wanted)) return text.startsWith(wanted) ? 0 : 1;
  let at = 0;
  return [...wanted].every((letter) => (at = text.indexOf(letter, at) + 1)) ? 2 : null;
}

export function openPalette(desk) {
  const types = desk.work.types.filter((type) => desk.work.editable.includes(type.id));
  let [shown, chosen] = [types, 0];
  const choose = (type) => {
    dialog.close();
    applyType(desk, type);
  };
  const draw = () => {
    const option = (type, index) =>
      el(
        "div.option",
        {
          id: `palette-${index}`,
          role: "option",
          "aria-selected": String(index === chosen),
          onclick: () => choose(type),
        },
        el("div.row.spread", {}, typeName(type), type.key && el("kbd", {}, type.key.toUpperCase())),
        type.guideline && el("div.muted.small.truncate", {}, type.guideline),
      );
    fill(
      list,
      shown.length ? shown.map(option) : el("div.option.muted", { role: "option" }, "No type has such a name."),
    );
    field.setAttribute("aria-activedescendant", shown.length ? `palette-${chosen}` : "");
    list.children[chosen].scrollIntoView({ block: "nearest" });
  };
  field.value = "";
  field.oninput = () => {
    const ranked = types
      .map((type) => ({ type, rank: rank(type.name, field.value) }))
      .filter(({ rank }) => rank !== null);
    [shown, chosen] = [ranked.sort((first, second) => first.rank - second.rank).map(({ type }) => type), 0];
    draw();
  };
  field.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || !shown.length) return;
    event.preventDefault();
    if (!step) return choose(shown[chosen]);
    chosen = (chosen + step + shown.length) % shown.length;
    draw();
  };
  draw();
  answerOf(dialog);
}
