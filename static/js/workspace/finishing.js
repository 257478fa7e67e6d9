// The ways to be done with a document: finish, skip, and flag or reopen it.
import { toast } from "../toast.js";
import { ask } from "./ask.js";
import * as changes from "./changes.js";
import { answerOf, byId, count, el, fill, quote, shorten } from "./dom.js";
import { mayEdit } from "./labeling.js";
import { outbox } from "./outbox.js";
import { intersect, overlaps, rangeOf, subtract, union } from "./ranges.js";
import { goTo } from "./reading.js";
import { request } from "./server.js";
import { isUndecided } from "./work.js";

const NOTES = { checked: "checked", seen: "seen", partly: "only the part seen", unseen: "not seen" };
const ASK_FOR_REACH_EVERY = 700;
const LONGEST_WAIT_FOR_REACH = 120_000;

/** What finishing could confirm of each section, and of the running text. */
function candidates({ checking, work, tokens }) {
  const { sections, read, chosenFor } = checking.survey;
  const worked = [...work.marks.filter((mark) => !isUndecided(mark)).map(rangeOf), ...chosenFor];
  const running = {
    start: tokens.bodyEnd,
    end: tokens.length,
    title: "Headers and footers",
    state: "partly",
    running: true,
  };
  return [...sections.filter((section) => section.state !== "left-out"), running].flatMap((section) => {
    const ranges = intersect([rangeOf(section)], read);
    if (section.running && !ranges.length) return [];
    // A glimpse of a section at the screen's edge is no reading of it.
    const glimpsed =
      section.state === "partly" && !section.running && !ranges.some((range) => overlaps(worked, ...range));
    return [{ ...section, ranges, ticked: ranges.length > 0 && !glimpsed }];
  });
}

function summarise(desk, rows, change) {
  const { work, checking } = desk;
  const read = readIn(rows);
  const sections = rows.filter((row) => !row.running);
  const whole = sections.filter((row) => row.ticked && row.state !== "partly").length;
  const partly = sections.filter((row) => row.ticked).length - whole;
  const own = work.marks.filter((mark) => !isUndecided(mark)).length;
  const suggested = work.marks.filter(
    (mark) => mark.status === "suggested" && overlaps(read, mark.start, mark.end),
  ).length;
  const missed = subtract(checking.survey.toCheck, read);
  const missedSections = sections.filter((row) => overlaps(missed, row.start, row.end)).length;
  const left = sections.length - whole - partly;
  const line = (tone, ...text) => el("li", { "data-tone": tone }, text);
  const extent = [
    whole && count(whole, "section"),
    partly && `part of ${whole ? `${partly} more` : count(partly, "section")}`,
  ];
  const filled = change.added.length;
  return [
    whole + partly
      ? line(
          "good",
          "You confirm ",
          el("b", {}, extent.filter(Boolean).join(" and ")),
          ". Words without a label there count as no entity.",
        )
      : line("warn", "You confirm no section, so only the labels count."),
    line(
      "good",
      el("b", {}, count(own + filled, "label")),
      own + filled === 1 ? " is kept" : " are kept",
      filled ? `, ${filled} of them filled in and accepted now.` : ".",
    ),
    suggested &&
      line(
        "open",
        `${count(suggested, "suggestion")} that you did not decide on ${suggested === 1 ? "stays" : "stay"} unknown.`,
      ),
    (left || partly) &&
      line(
        "open",
        `The rest${left ? ` (${count(left, "section")})` : ""} is not confirmed: it stays unknown, or as propagation has it.`,
      ),
    missedSections &&
      line(
        "warn",
        `${count(missedSections, "section")} to read ${missedSections === 1 ? "has" : "have"} not been seen in full.`,
      ),
  ];
}

const decisionsIn = ({ labels, rejections }) => JSON.stringify([[...labels.keys()].sort(), [...rejections].sort()]);

const readIn = (rows) => union(...rows.filter((row) => row.ticked).map((row) => row.ranges));

export async function finish(desk) {
  if (!mayEdit(desk)) return;
  desk.checking.seeScreen();
  const dialog = byId("finish-dialog");
  const rows = candidates(desk);
  const { work } = desk;
  const update = () => fill(byId("finish-summary"), summarise(desk, rows, changes.confirm(work, readIn(rows))));
  const choice = (row) => {
    const onchange = ({ target }) => {
      row.ticked = target.checked;
      update();
    };
    const fixed = !row.ranges.length || row.state === "checked";
    const visit = () => {
      dialog.close();
      goTo(desk, subtract([rangeOf(row)], row.ranges)[0][0]);
    };
    const unread = !row.running && ["unseen", "partly"].includes(row.state);
    return el(
      "div.choice",
      {},
      el(
        "label",
        {},
        el("input", { type: "checkbox", checked: row.ticked, disabled: fixed, onchange }),
        el("span.truncate", {}, row.title),
      ),
      row.isNew && el("span.badge.accent", {}, "new"),
      el("span.muted.small", {}, row.running ? "those seen" : NOTES[row.state]),
      el(
        "span.go",
        {},
        unread &&
          el("button.small.quiet", { type: "button", onclick: visit, "aria-label": `Read ${row.title}` }, "Read"),
      ),
    );
  };
  fill(
    byId("finish-sections"),
    [...rows].sort((first, second) => !first.ranges.length - !second.ranges.length).map(choice),
  );
  update();
  if ((await answerOf(dialog)) !== "yes") return;
  // Another tab may have changed what the dialog told of.
  if (decisionsIn(desk.work) !== decisionsIn(work)) return finish(desk);
  const reply = await leave(desk, "finish", "Finish", changes.confirm(work, readIn(rows)));
  if (reply) tellReach(desk, reply.job);
}

export async function skip(desk) {
  if (!mayEdit(desk)) return;
  const reason = await ask({
    title: "Skip this document",
    note: "It leaves the queue, its labels are kept, and reviewers see your reason.",
    label: "Reason",
    action: "Skip",
    examples: ["Unreadable scan", "Not a filing", "I can’t read this language", "No annex"],
  });
  if (reason && (await leave(desk, "skip", "Skip", {}, { reason }))) toast(`Skipped ${desk.document.name}.`);
}

async function leave(desk, kind, summary, change, details) {
  desk.leaving = true;
  const reply = await desk.editor.make(kind, summary, change, details);
  desk.leaving = false;
  if (desk.signal.aborted) return reply;
  if (reply) await (desk.back ? desk.goBack() : desk.openNext());
  else desk.redraw();
  return reply;
}

async function tellReach({ document: { name }, catchUpCurrent }, jobId) {
  const giveUp = Date.now() + LONGEST_WAIT_FOR_REACH;
  toast(`Finished ${name}.`, "good");
  while (jobId && Date.now() < giveUp) {
    await new Promise((resolve) => setTimeout(resolve, ASK_FOR_REACH_EVERY));
    const job = await request(`reach/${jobId}/`).catch(() => null);
    if (job?.active) continue;
    if (job?.reached) toast(`Your labels in ${name} reached ${count(job.reached, "other document")}.`, "good");
    else if (job?.reached === 0) toast(`No other document takes labels from ${name} so far.`);
    return catchUpCurrent();
  }
}

export function reopen(desk) {
  if (mayEdit(desk)) desk.editor.make("reopen", "Reopen", {});
}

export async function flag(desk) {
  const {
    tokens,
    selection: { only },
    document,
  } = desk;
  const about = only ? { page: tokens.page[only[0]], quote: shorten(tokens.text(...only), 500) } : {};
  let [text, note] = [
    "",
    only ? `About ${quote(about.quote)} on page ${about.page}.` : "Select words first to point at them.",
  ];
  while ((text = await ask({ title: "Flag for a reviewer", note, label: "Comment", action: "Flag", text }))) {
    const trouble = await request(`${document.id}/flag/`, { comment: text, ...about }).then(
      () => null,
      (trouble) => trouble,
    );
    if (!trouble) {
      toast("Flagged. You can go on labeling.", "good");
      return outbox.emptied().then(() => desk.editor.catchUp());
    }
    note = `${trouble.message} The flag was not sent.`;
  }
}
