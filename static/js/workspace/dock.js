// The bar under the pages: what is selected, and what can be done with it.
import { COMMANDS } from "./commands.js";
import { byId, count, el, fill, quote, typeName } from "./dom.js";
import { undecided } from "./moving.js";
import { request } from "./server.js";
import { isUndecided } from "./work.js";

const SHORT_NAMES = { Enter: "↵", Delete: "Del" };

function button(name, text, tone = "") {
  const key = COMMANDS[name].keys[0];
  return el(`button.small${tone}`, { "data-command": name }, text, el("kbd", {}, SHORT_NAMES[key] ?? key));
}

const lines = (first, second) => [el("div.what", {}, first), el("div.muted.small.truncate", {}, second)];

export function dock(desk) {
  const { tokens, selection } = desk;
  const excerpts = new Map();
  let drawn = "";

  /** The words around the label that a proposal follows; fetched when first asked for. */
  function excerptOf({ sourceId, sourceStart, sourceEnd }) {
    if (!sourceId || sourceStart == null) return null;
    const path = `${sourceId}/excerpt/?at=${sourceStart}-${sourceEnd}`;
    if (!excerpts.has(path)) {
      excerpts.set(path, null);
      request(path).then(
        (excerpt) => excerpts.set(path, excerpt) && desk.redraw(),
        () => null,
      );
    }
    const excerpt = excerpts.get(path);
    return (
      excerpt && [`: …${excerpt[0].split(" ").slice(-5).join(" ")} `, el("mark", {}, excerpt[1]), ` ${excerpt[2]}…`]
    );
  }

  function forMark(mark) {
    const text = tokens.text(mark.start, mark.end);
    const what = [typeName(desk.work.typeOf(mark)), el("b.truncate", {}, mark.correction || text)];
    const source = mark.sourceName ? `from ${mark.sourceName}` : "by the tagger";
    const mentions = selection.mentions.length;
    if (isUndecided(mark)) {
      const badge = el(
        "span.badge",
        {},
        `${mark.suggestion ? "suggested" : "filled in"}, ${Math.floor(100 * mark.confidence)}%`,
      );
      const actions = [
        button("accept", "Accept", ".primary"),
        button("remove", "Reject"),
        button("nextFilled", "Next"),
      ];
      return [lines([what, badge], [source[0].toUpperCase() + source.slice(1), excerptOf(mark)]), actions];
    }
    const note = mark.correction
      ? `Corrected from ${quote(text)}.`
      : mark.accepted
        ? "Filled in, and accepted."
        : "Drag its ends, or press another type’s key.";
    const actions = [
      mentions && button("mentions", `Label ${count(mentions, "other mention")}`),
      button("correct", "Correct"),
      button("remove", "Delete"),
    ];
    return [lines(what, note), actions];
  }

  function forWords() {
    const { ranges, only } = selection;
    const texts = ranges.slice(0, 12).map(([start, end]) => tokens.text(start, Math.min(end, start + 60)));
    const what = [
      !only && el("span.badge.accent", {}, count(ranges.length, "cell")),
      el("b.truncate", {}, texts.join(" · ")),
    ];
    const { work } = desk;
    const inTheWay =
      only &&
      work.marks.find(
        (mark) => !isUndecided(mark) && !work.typeOf(mark).passage && mark.start < only[1] && only[0] < mark.end,
      );
    const note = inTheWay
      ? el(
          "span.clash",
          {},
          `Overlaps ${work.typeOf(inTheWay).name} ${quote(tokens.text(inTheWay.start, inTheWay.end), 30)}: only a passage type fits.`,
        )
      : only
        ? "Press a type’s key to label it."
        : "Press a type’s key to label each. Alt and a click adds or drops a cell.";
    const waiting = selection.undecided.length;
    const more = waiting
      ? [button("acceptTogether", `Accept ${waiting}`), button("rejectTogether", `Reject ${waiting}`)]
      : [only && button("column", "Column")];
    return [lines(what, note), [button("palette", "Choose a type"), ...more]];
  }

  function forNothing() {
    const waiting = undecided(desk).length;
    const { section, passage } = desk;
    const done = !desk.checking.survey.toRead.length;
    const note = done ? "You have seen all that there is to read." : "Drag over words, then press a type’s key.";
    const what = [
      el("b.truncate", {}, passage ? "The marked passage" : section?.title),
      section?.isNew && el("span.badge.accent", {}, "new"),
    ];
    return [
      lines(what, desk.work.locked ? "You can look, but not change." : note),
      [
        waiting && button("nextFilled", `${waiting} filled in`),
        !passage && button("check", "Check"),
        !passage && button("nextUnread", "Next to read"),
      ],
    ];
  }

  return () => {
    const { mark, ranges } = selection;
    const [text, actions] = mark ? forMark(mark) : ranges.length ? forWords() : forNothing();
    // Screen readers announce each change, and a button that is replaced under a press loses its click.
    const state = [...text, ...actions].map((part) => part?.textContent).join();
    if (state === drawn) return;
    fill(byId("dock-text"), text);
    fill(byId("dock-actions"), desk.work.locked ? [] : actions);
    drawn = state;
  };
}
