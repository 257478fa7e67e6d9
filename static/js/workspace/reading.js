// Going through the sections, and checking them.
import { toast } from "../toast.js";
import * as changes from "./changes.js";
import { count, quote } from "./dom.js";
import { mayEdit } from "./labeling.js";
import { firstInView, selectionInView } from "./moving.js";
import { intersect, overlaps, rangeOf, subtract, union } from "./ranges.js";
import { request } from "./server.js";

/** The section of the selection or of the last jump while that is on the screen, and else the one at the top. */
export function currentSection(desk) {
  const { checking, selection, pages, jumpedTo } = desk;
  const selected = selectionInView(desk) && checking.sectionAt(selection.ranges[0][0]);
  const jumped = pages.linesInView(true).some((line) => line.start <= jumpedTo && jumpedTo < line.end);
  return selected || checking.sectionAt(jumped ? jumpedTo : firstInView(desk));
}

export function goTo(desk, token) {
  desk.selection.clear();
  desk.jumpedTo = token;
  desk.pages.reveal(token, true);
}

/** From the heading, unless the text to read lies far below it. */
export function startOf({ checking, tokens }, token) {
  const { start } = checking.sectionAt(token);
  const close = tokens.page[start] === tokens.page[token] && tokens.box(token).top - tokens.box(start).top < 0.2;
  return close && !overlaps(checking.survey.checked, start, token) ? start : token;
}

/** To the first of some ranges that lies past a token or, after the last, to the first text that is still unread. */
function goOn(desk, ranges, past) {
  const [next] = intersect(ranges, [[past, Infinity]])[0] ?? desk.checking.survey.toRead[0] ?? [];
  if (next === undefined) return toast("You have seen all that there is to read. Ctrl+Enter finishes.", "good");
  const start = startOf(desk, next);
  goTo(desk, start >= past || next < past ? start : next);
}

/** To the next text, past the screen, that this document was chosen for and that has not been seen. */
export function goToNextUnread(desk) {
  const { pages, tokens, checking } = desk;
  checking.seeWhatStayed();
  const body = pages.linesInView(true).filter((line) => line.start < tokens.bodyEnd);
  // On a page of two columns, the foot of the first comes before the head of the second.
  const [[, past] = [0, 0]] = union(body.map(rangeOf));
  goOn(desk, subtract(checking.survey.toRead, body.map(rangeOf)), past);
}

export function check(desk, ranges, what) {
  const change = changes.confirm(desk.work, ranges);
  if (!changes.isEmpty(change)) desk.editor.make("check", `Check ${what}`, change);
  const left = desk.work.marks.filter((mark) => mark.status === "suggested" && overlaps(ranges, mark.start, mark.end));
  if (left.length) toast(`Checked, apart from ${count(left.length, "undecided suggestion")}.`, "warn");
}

/** Only as much of the section as has been on the screen. */
export function checkAndGoOn(desk) {
  if (!mayEdit(desk)) return;
  if (desk.passage) {
    check(desk, [desk.passage], "a passage");
    return desk.goBack();
  }
  desk.checking.seeScreen();
  const section = currentSection(desk);
  const seen = section && section.state !== "left-out" ? intersect([rangeOf(section)], desk.checking.seen) : [];
  if (seen.length) check(desk, seen, quote(section.title));
  goOn(desk, desk.checking.survey.toCheck, seen.length ? section.start : (section?.end ?? 0));
}

export function toggleChecked(desk, section) {
  if (!mayEdit(desk)) return;
  if (section.state !== "checked") return check(desk, [rangeOf(section)], quote(section.title));
  desk.editor.make("uncheck", `Uncheck ${quote(section.title)}`, changes.uncheck(desk.work, [rangeOf(section)]));
}

export async function toggleLeftOut(desk, section) {
  const { cluster, id } = desk.document;
  const leftOut = !desk.work.leftOutKeys.includes(section.key);
  const where = cluster ? `the ${count(cluster.size, "document")} of this cluster` : "this document";
  if (
    leftOut &&
    !confirm(`Leave ${quote(section.title)} out of ${where}? Nobody will be asked to read it, and it stays unknown.`)
  )
    return;
  await request(`${id}/leave-out/`, { title: section.key, left_out: leftOut }).then(
    () => desk.reload(section.start),
    (trouble) => toast(trouble.message, "bad"),
  );
}
