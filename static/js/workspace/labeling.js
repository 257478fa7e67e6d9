// What a person can do to labels.
import { toast } from "../toast.js";
import { ask } from "./ask.js";
import * as changes from "./changes.js";
import { count, quote } from "./dom.js";
import { columnFrom } from "./finding.js";
import { walk } from "./moving.js";
import { isUndecided, keyOf } from "./work.js";

/** Says why not, if this person may not change labels of these types. */
export function mayEdit({ work }, ...types) {
  if (work.locked) toast(work.locked, "warn");
  else if (!types.every((type) => work.editable.includes(type)))
    toast("This document is open again for its new types only.", "warn");
  else return true;
  return false;
}

const describe = ({ work, tokens }, mark) => `${work.typeOf(mark).name} ${quote(tokens.text(mark.start, mark.end))}`;

function putOne(desk, label, replacing) {
  const { work, selection } = desk;
  const obstacle = changes.obstacle(work, label, replacing);
  if (obstacle) {
    toast(
      `Labels can’t overlap, and ${describe(desk, obstacle)} is in the way. Drag its ends or delete it first.`,
      "warn",
    );
    if (replacing) selection.setMark(replacing);
    return;
  }
  const { walking } = selection;
  desk.editor.make(replacing ? "move" : "add", `Label ${describe(desk, label)}`, changes.put(work, [label], replacing));
  selection.setMark(label);
  selection.walking = walking;
}

export function applyType(desk, type) {
  const { work, selection } = desk;
  const { ranges, mark } = selection;
  desk.showGuideline(type);
  if (!ranges.length) return toast(`Select some words first, then choose ${type.name}.`);
  if (!mayEdit(desk, type.id)) return;
  const labels = ranges.map(([start, end]) => ({ type: type.id, start, end }));
  if (labels.length > 1) return putMany(desk, labels, "cell");
  const [label] = labels;
  const same = work.marksUnder(label).find(({ start, end }) => start === label.start && end === label.end);
  if (same?.type === type.id) {
    if (same !== mark) selection.setMark(same);
    return acceptSelected(desk);
  }
  const replacing = same ?? mark;
  if (replacing && !mayEdit(desk, replacing.type)) return;
  putOne(desk, { ...label, correction: replacing?.correction }, replacing);
}

function putMany(desk, labels, noun) {
  const free = labels.filter((label) => !changes.obstacle(desk.work, label));
  const { name } = desk.work.typeOf(labels[0]);
  const summary = `${count(free.length, noun)} as ${name}`;
  if (free.length) desk.editor.make("add", `Label ${summary}`, changes.put(desk.work, free));
  const left = labels.length - free.length;
  toast(`Labelled ${summary}.${left ? ` ${count(left, noun)} had a label already.` : ""}`, left ? "warn" : "good");
}

export function resize(desk, mark, start, end) {
  if ((start === mark.start && end === mark.end) || !mayEdit(desk, mark.type)) desk.selection.setMark(mark);
  else putOne(desk, { type: mark.type, start, end }, mark);
}

export function acceptSelected(desk) {
  const { mark, walking } = desk.selection;
  if (!mark || !mayEdit(desk, mark.type)) return;
  if (isUndecided(mark)) desk.editor.make("accept", `Accept ${describe(desk, mark)}`, changes.put(desk.work, [mark]));
  if (walking) walk(desk, 1);
}

export function removeSelected(desk) {
  const { mark, walking } = desk.selection;
  if (!mayEdit(desk, mark.type)) return;
  const [kind, verb] = isUndecided(mark) ? ["reject", "Reject"] : ["remove", "Delete"];
  desk.editor.make(kind, `${verb} ${describe(desk, mark)}`, changes.remove(desk.work, mark));
  // The words stay selected, so that the cursor keeps its place.
  desk.selection.setRanges([[mark.start, mark.end]]);
  if (walking) walk(desk, 1);
}

/** `kind` is "accept" or "reject". */
export function decideTogether(desk, kind) {
  const marks = desk.selection.undecided;
  const change = kind === "accept" ? changes.acceptTogether(desk.work, marks) : changes.reject(marks);
  desk.editor.make(
    kind,
    `${kind === "accept" ? "Accept" : "Reject"} ${count(marks.length, "filled-in label")}`,
    change,
  );
  desk.selection.clear();
}

export function labelMentions(desk) {
  const { mark, mentions } = desk.selection;
  if (!mayEdit(desk, mark.type)) return;
  if (!mentions.length) return toast("This text has no other unlabelled mention.");
  const labels = mentions.map(([start, end]) => ({ type: mark.type, start, end }));
  putMany(desk, isUndecided(mark) ? [mark, ...labels] : labels, isUndecided(mark) ? "mention" : "other mention");
}

export function selectColumn(desk) {
  const [start] = desk.selection.ranges[0];
  const cells = columnFrom(
    desk.tokens,
    start,
    desk.document.sections.map((section) => section.start),
  );
  if (cells.length > 1) desk.selection.setRanges(cells);
  else toast("No column goes down from here. You can also hold Alt and drag over one.");
}

export async function correctSelected(desk) {
  const {
    tokens,
    document,
    selection: { mark },
  } = desk;
  if (!mayEdit(desk, mark.type)) return;
  const read = tokens.text(mark.start, mark.end);
  const [{ page, x0, top, x1, bottom }] = tokens.boxes(mark.start, mark.end, tokens.page[mark.start]);
  const box = [x0 - 0.03, top - 0.004, x1 + 0.03, bottom + 0.002].map((edge) =>
    Math.min(Math.max(edge, 0), 1).toFixed(4),
  );
  const answer = await ask({
    title: "Correct the value",
    note: `It was read as ${quote(read, 200)}. Table exports use your correction; leave it empty to have none.`,
    image: `${document.pages[page - 1].image}&box=${box}&width=800`,
    label: "Value",
    text: mark.correction || read,
    action: "Save",
    optional: true,
  });
  const correction = answer === read ? "" : answer;
  const current = desk.work.marksByKey.get(keyOf(mark));
  if (answer === null || !current || correction === (current.correction ?? "")) return;
  desk.editor.make(
    "correct",
    `Correct ${describe(desk, mark)} to ${quote(answer || read)}`,
    changes.correct(current, correction),
  );
}

/** `direction` is "undo" or "redo". */
export function stepHistory(desk, direction) {
  if (!mayEdit(desk)) return;
  const { summary, change } = desk.editor.step(direction);
  const [type, start, end] = [...(change.unrejected ?? []), ...(change.rejected ?? [])][0] ?? [];
  const place = change.added?.[0] ?? change.removed?.[0] ?? (type && { start, end });
  if (place && !change.checked?.length && !change.unchecked?.length) {
    desk.selection.setRange(place.start, place.end);
    desk.pages.reveal(place.start);
  }
  toast(`${direction === "undo" ? "Undone" : "Redone"}: ${summary}`);
}
