// Going through the sections, and checking them.
import { toast } from "../toast.js";
import * as changes from "./changes.js";
import { count, quote } from "./dom.js";
import { mayEdit } from "./labeling.js";
import { firstInView, selectionInView } from "./moving.js";
import { intersect, overlaps, rangeOf, size, union } from "./ranges.js";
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

/** To the next text that this document was chosen for: past the present section, or past what was seen of it. */
export function goToNextUnread(desk) {
  const { checking, tokens } = desk;
  checking.seeScreen();
  const { toCheck, toRead } = checking.survey;
  const section = currentSection(desk);
  const ahead = section ? union(intersect(toRead, [rangeOf(section)]), intersect(toCheck, [[section.end, tokens.length]])) : [];
  const next = ahead.find(([start]) => start >= firstInView(desk)) ?? toRead[0];
  if (next) goTo(desk, overlaps([rangeOf(section ?? {})], ...next) && next[0] < section.end ? next[0] : startOf(desk, next[0]));
  else toast("You have seen all that there is to read. Ctrl+Enter finishes.", "good");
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
  if (size(seen)) check(desk, seen, quote(section.title));
  goToNextUnread(desk);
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
  if (leftOut && !confirm(`Leave ${quote(section.title)} out of ${where}? Nobody will be asked to read it, and it stays unknown.`)) return;
  await request(`${id}/leave-out/`, { title: section.key, left_out: leftOut }).then(
    () => desk.reload(section.start),
    (trouble) => toast(trouble.message, "bad"),
  );
}
