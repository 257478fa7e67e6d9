// Every command, with its keys and the words that the help shows for it.
import { answerOf, byId, el, fill } from "./dom.js";
import { finish, flag, reopen, skip } from "./finishing.js";
import {
  acceptSelected,
  correctSelected,
  decideTogether,
  labelMentions,
  removeSelected,
  resize,
  selectColumn,
  stepHistory,
} from "./labeling.js";
import { moveCursor, undecided, walk } from "./moving.js";
import { openPalette } from "./palette.js";
import { checkAndGoOn, goToNextUnread } from "./reading.js";
import { openSearch } from "./search.js";

const hasMark = (desk) => desk.selection.mark;
const hasSelection = (desk) => desk.selection.ranges.length;
const hasUndecided = (desk) => desk.selection.undecided.length;
const isOpen = ({ work }) => work.state !== "finished" || work.againFor.length > 0;

/** With a label selected, its `side` (0 for the start, 1 for the end) moves by a token; otherwise the selection's does. */
function stretch(desk, side, step) {
  const { mark, only } = desk.selection;
  if (!mark && side) return moveCursor(desk, step, 0, true);
  const [first, last] = desk.tokens.pieceAround(only[0]);
  const [start, end] = only.with(side, only[side] + step);
  if (start < first || end > last || start >= end) return;
  if (mark) resize(desk, mark, start, end);
  else desk.selection.setRanges([[start, end]]);
}

const stepOf = (event) => (["ArrowLeft", "ArrowUp"].includes(event.key) ? -1 : 1);

/**
 * `keys` are as `keys.js` names them. Plain letters and digits belong to the types. A command that is `onPage` leaves
 * its keys to any button that has the focus, and one whose `when` fails leaves them to the browser.
 */
export const COMMANDS = {
  palette: { keys: ["Space"], onPage: true, when: hasSelection, run: openPalette },
  remove: { keys: ["Delete", "Backspace"], when: hasMark, run: removeSelected },
  accept: { keys: ["Enter"], onPage: true, when: hasMark, run: acceptSelected },
  acceptTogether: { keys: ["Enter"], onPage: true, when: hasUndecided, run: (desk) => decideTogether(desk, "accept") },
  rejectTogether: { keys: ["Delete", "Backspace"], when: hasUndecided, run: (desk) => decideTogether(desk, "reject") },
  mentions: { keys: ["Shift A"], when: hasMark, run: labelMentions },
  column: { keys: ["Shift T"], when: hasSelection, run: selectColumn },
  correct: { keys: ["Shift E"], when: hasMark, run: correctSelected },
  undo: {
    keys: ["Ctrl Z"],
    repeats: true,
    when: ({ editor }) => editor.steps.undo.length,
    run: (desk) => stepHistory(desk, "undo"),
  },
  redo: {
    keys: ["Ctrl Shift Z", "Ctrl Y"],
    repeats: true,
    when: ({ editor }) => editor.steps.redo.length,
    run: (desk) => stepHistory(desk, "redo"),
  },
  nextFilled: {
    keys: ["Tab"],
    onPage: true,
    repeats: true,
    when: (desk) => undecided(desk).length,
    run: (desk) => walk(desk, 1),
  },
  previousFilled: {
    keys: ["Shift Tab"],
    onPage: true,
    repeats: true,
    when: (desk) => undecided(desk).length,
    run: (desk) => walk(desk, -1),
  },
  nextLabel: {
    keys: ["Shift J"],
    repeats: true,
    when: ({ work }) => work.marks.length,
    run: (desk) => walk(desk, 1, desk.work.marks),
  },
  previousLabel: {
    keys: ["Shift K"],
    repeats: true,
    when: ({ work }) => work.marks.length,
    run: (desk) => walk(desk, -1, desk.work.marks),
  },
  nextUnread: { keys: ["Shift N"], run: goToNextUnread },
  check: { keys: ["Shift C"], run: checkAndGoOn },
  across: { keys: ["←", "→"], onPage: true, repeats: true, run: (desk, event) => moveCursor(desk, stepOf(event), 0) },
  down: { keys: ["↑", "↓"], onPage: true, repeats: true, run: (desk, event) => moveCursor(desk, 0, stepOf(event)) },
  extendDown: {
    keys: ["Shift ↑", "Shift ↓"],
    onPage: true,
    repeats: true,
    run: (desk, event) => moveCursor(desk, 0, stepOf(event), true),
  },
  moveEnd: {
    keys: ["Shift ←", "Shift →"],
    onPage: true,
    repeats: true,
    run: (desk, event) => stretch(desk, 1, stepOf(event)),
  },
  moveStart: {
    keys: ["Ctrl Shift ←", "Ctrl Shift →"],
    onPage: true,
    repeats: true,
    when: ({ selection }) => selection.only,
    run: (desk, event) => stretch(desk, 0, stepOf(event)),
  },
  search: { keys: ["/", "Ctrl F"], run: openSearch },
  outline: {
    keys: ["Shift O"],
    run: () =>
      (byId("outline").querySelector("[aria-current] .title") ?? byId("outline").querySelector(".title"))?.focus(),
  },
  zoomIn: { keys: ["+", "="], run: ({ pages }) => pages.stepZoom(1) },
  zoomOut: { keys: ["-"], run: ({ pages }) => pages.stepZoom(-1) },
  zoomToFit: { keys: ["Shift W"], run: ({ pages }) => pages.stepZoom(0) },
  finish: { keys: ["Ctrl Enter"], when: (desk) => isOpen(desk) && !desk.work.locked, run: finish },
  next: {
    keys: ["Ctrl Enter"],
    when: (desk) => !desk.back && (!isOpen(desk) || desk.work.locked),
    run: (desk) => desk.openNext(),
  },
  skip: {
    keys: ["Shift S"],
    when: (desk) => isOpen(desk) && desk.work.state !== "skipped" && !desk.work.locked,
    run: skip,
  },
  reopen: {
    keys: ["Shift R"],
    when: ({ work }) => work.state !== "open" && !work.locked && !work.againFor.length,
    run: reopen,
  },
  flag: { keys: ["Shift F"], run: flag },
  deselect: { keys: ["Esc"], onPage: true, when: hasSelection, run: ({ selection }) => selection.clear() },
  back: { keys: ["Esc"], onPage: true, when: (desk) => desk.back, run: (desk) => desk.goBack() },
  help: { keys: ["?"], run: showHelp },
};

const keysOf = (...names) => names.map((name) => COMMANDS[name].keys[0]);

const HELP = {
  Select: [
    [["Drag"], "Words, across lines and pages"],
    [["Double-click"], "A word (three clicks: a line)"],
    [["Shift click"], "Extend to there"],
    [["Alt drag"], "A table’s column (or Ctrl drag)"],
    [["Alt click"], "Add or drop a cell"],
    [keysOf("column"), "The column, from here down"],
    [["← → ↑ ↓"], "Move by word or line"],
    [["Shift ← →"], "Move the end (↑ ↓: by line)"],
    [["Ctrl Shift ← →"], "Move the start"],
    [keysOf("deselect"), "Select nothing"],
  ],
  Label: [
    [["A–Z", "0–9"], "Apply or change the type"],
    [keysOf("palette"), "Find a type by name"],
    [keysOf("mentions"), "Label the other mentions"],
    [keysOf("correct"), "Correct a misread value"],
    [keysOf("nextFilled", "previousFilled"), "Walk through what is filled in"],
    [keysOf("accept"), "Accept it, or all in the selection"],
    [keysOf("remove"), "Reject or delete"],
    [keysOf("undo"), "Undo"],
    [keysOf("redo"), "Redo"],
  ],
  Read: [
    [keysOf("nextUnread"), "On to the next text to read"],
    [keysOf("check"), "Check this section and go on"],
    [keysOf("nextLabel", "previousLabel"), "Next or previous label"],
    [COMMANDS.search.keys, "Search"],
    [keysOf("outline"), "To the outline (Esc returns)"],
    [keysOf("zoomIn", "zoomOut", "zoomToFit"), "Zoom in, out, or to fit"],
  ],
  Document: [
    [keysOf("finish"), "Finish and open the next"],
    [keysOf("skip"), "Skip, with a reason"],
    [keysOf("flag"), "Flag for a reviewer"],
    [keysOf("reopen"), "Reopen"],
    [keysOf("help"), "These keys (on a Mac, Ctrl is ⌘)"],
  ],
};

function showHelp() {
  const row = ([keys, text]) => [
    el(
      "dt",
      {},
      keys.map((key) => el("kbd", {}, key)),
    ),
    el("dd", {}, text),
  ];
  fill(
    byId("help"),
    Object.entries(HELP).map(([title, rows]) => el("section", {}, el("h3", {}, title), el("dl", {}, rows.map(row)))),
  );
  answerOf(byId("help-dialog"));
}

export const applies = (desk, command) => !command.when || Boolean(command.when(desk));

export const isOffered = (desk, command) => !desk.leaving && applies(desk, command);
