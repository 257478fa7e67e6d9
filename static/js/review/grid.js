// The review grid. A decision is drawn at once, and taken back if the server refuses it.
import { toast } from "../toast.js";
import { allAnswered, forget, isSaving, lastStep, newUid, remember, send } from "./saving.js";
import { Selection } from "./selection.js";
import { Sight } from "./sight.js";

const grid = document.getElementById("grid");
const cards = [...grid.querySelectorAll(".value")];
const { members, upcoming } = JSON.parse(document.getElementById("grid-data").textContent);
const retypeDialog = document.getElementById("retype");
const selection = new Selection(cards, (card) => {
  document.getElementById("context").replaceChildren(card.querySelector("template").content.cloneNode(true));
  document.querySelector("[data-do=expand]").disabled = !card.dataset.expand;
});
const sight = new Sight(cards, document.querySelector(".dock"));
// For each decision made on this screen, by uid: how its cards stood before.
const before = new Map();
let refusals = 0;
let leaving = false;

const membersOf = (card) => members[cards.indexOf(card)];
const valueCount = (some) => some.reduce((count, card) => count + membersOf(card).length, 0);
const undecided = () => cards.filter((card) => !card.dataset.verdict);
const stateOf = (card) => ({ verdict: card.dataset.verdict, type: card.dataset.type, says: card.querySelector(".verdict").textContent });

function draw(card, { verdict, type, says }) {
  if (verdict) card.dataset.verdict = verdict;
  else delete card.dataset.verdict;
  card.dataset.type = type;
  card.querySelector(".verdict").textContent = says;
}

function drawTally() {
  if (!cards.length) return;
  const [all, left] = [valueCount(cards), valueCount(undecided())];
  const saved = isSaving() ? " · Saving…" : left < all ? " · Saved" : "";
  document.getElementById("tally").textContent = `${all - left} of ${all} decided${saved}`;
}

/** The edit that gives a card this verdict, or null if it stands that way already. */
function operationFor(card, verdict, type) {
  const { kind, verdict: present } = card.dataset;
  const labelled = present ? present !== "reject" : kind === "labelled";
  const proposed = !present && (kind === "propagated" || kind === "suggested");
  if (verdict === "reject") return present === "reject" ? null : "reject";
  if (type !== card.dataset.type) return labelled || proposed ? "move" : "add";
  if (labelled) return null;
  return proposed ? "accept" : "add";
}

function decide(some, verdict, newType) {
  const states = new Map(some.map((card) => [card, stateOf(card)]));
  const values = some.flatMap((card) => {
    const type = newType?.value ?? card.dataset.type;
    const operation = operationFor(card, verdict, type);
    const named = Number(operation === "move" ? card.dataset.type : type);
    const fresh = Number(!card.dataset.verdict && card.dataset.kind !== "labelled");
    const says = newType ? `Now ${newType.dataset.name}` : verdict === "reject" ? "Rejected" : "Accepted";
    draw(card, { verdict, type, says });
    return operation ? membersOf(card).map(([document, reading, start, end]) => [operation, document, reading, named, start, end, fresh]) : [];
  });
  if (values.length) {
    const uid = newUid();
    before.set(uid, states);
    remember({ uid, url: location.href });
    send(grid.dataset.decide, { uid, values: JSON.stringify(values), new_type: newType?.value ?? "" })
      .catch((error) => {
        refusals += 1;
        takeBack(uid);
        toast(error.message, "bad");
      })
      .finally(drawTally);
  }
  drawTally();
}

function takeBack(uid) {
  forget(uid);
  const states = before.get(uid);
  for (const [card, state] of states) draw(card, state);
  selection.moveTo(cards.indexOf([...states.keys()][0]));
}

function mayReject(some) {
  const count = valueCount(some.filter((card) => card.dataset.kind === "labelled"));
  return some.length === 1 || !count || confirm(`This deletes ${count} labels that people made. Go on?`);
}

function decideChosen(verdict, newType) {
  const { chosen } = selection;
  const unseen = chosen.find((card) => !sight.hasShown(card));
  if (unseen) {
    sight.bringIn(unseen);
    return toast("Nothing was decided, since not all of the selection had been shown. Look, and press again.");
  }
  if (verdict === "reject" && !mayReject(chosen)) return;
  decide(chosen, verdict, newType);
  const last = cards.indexOf(chosen.at(-1));
  const next = undecided().find((card) => cards.indexOf(card) > last) ?? undecided()[0];
  selection.moveTo(next ? cards.indexOf(next) : last);
}

/** Cards that have not been in view are brought there instead. */
function decideRest(verdict) {
  // Most copies were left unlabelled for a reason, so among other cards they are accepted only by choice.
  const leaveCopies = verdict === "accept" && cards.some((card) => card.dataset.kind !== "unlabelled");
  const rest = undecided().filter((card) => !leaveCopies || card.dataset.kind !== "unlabelled");
  const shown = rest.filter((card) => sight.hasShown(card));
  if (verdict === "reject" && !mayReject(shown)) return;
  decide(shown, verdict);
  const unseen = rest.find((card) => !shown.includes(card));
  if (!unseen) return actions.next();
  selection.moveTo(cards.indexOf(unseen));
  sight.bringIn(unseen);
}

/** Stays where it is if a decision is refused meanwhile, so that the refusal is seen. */
async function leaveFor(url) {
  const refusedBefore = refusals;
  leaving = true;
  await allAnswered();
  if (refusals === refusedBefore) location.assign(url);
  else leaving = false;
}

async function undo() {
  const step = lastStep();
  if (!step) return toast("There is nothing to undo.");
  forget(step.uid);
  try {
    await send(grid.dataset.undo, { uid: step.uid });
  } catch (error) {
    return toast(error.message, "bad");
  }
  if (!before.has(step.uid)) return leaveFor(step.url);
  takeBack(step.uid);
  drawTally();
}

const actions = {
  accept: () => decideChosen("accept"),
  reject: () => decideChosen("reject"),
  acceptRest: () => decideRest("accept"),
  rejectRest: () => decideRest("reject"),
  retype: () => retypeDialog.showModal(),
  open: () => leaveFor(selection.current.dataset.open),
  expand: () => selection.current.dataset.expand && leaveFor(selection.current.dataset.expand),
  next() {
    // Decided values leave the list, so after a whole screen the next one begins at the same place.
    const url = new URL(document.getElementById("next").href);
    if (!undecided().length && !("keepsDecided" in grid.dataset)) {
      url.searchParams.set("after", new URLSearchParams(location.search).get("after") ?? "");
    }
    leaveFor(url);
  },
  undo,
};

const KEYS = { a: "accept", x: "reject", t: "retype", enter: "open", e: "expand", n: "next", z: "undo" };
const SHIFTED_KEYS = { a: "acceptRest", x: "rejectRest" };

document.addEventListener("keydown", (event) => {
  const { target, shiftKey } = event;
  const key = event.key.toLowerCase();
  if (leaving || event.altKey || target.closest("select, dialog") || (key === "enter" && target.closest("a, button"))) return;
  const { columns } = selection;
  const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
  const action = (shiftKey ? SHIFTED_KEYS : KEYS)[key];
  if (event.ctrlKey || event.metaKey) {
    if (key === "a") selection.selectAll();
    else if (action === "undo") undo();
    else return;
  } else if (step) selection.moveTo(selection.cursor + step, shiftKey);
  // A key that is held down must not decide on values that nobody has seen.
  else if (action && !event.repeat && (cards.length || action === "undo")) actions[action]();
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const card = event.target.closest(".value");
  const control = event.target.closest("[data-do]");
  if (card) selection.moveTo(cards.indexOf(card), event.shiftKey);
  if (!control) return;
  event.preventDefault();
  if (!leaving) actions[control.dataset.do]();
});
grid.addEventListener("dblclick", ({ target }) => target.closest(".value") && actions.open());

retypeDialog?.addEventListener("keydown", (event) => {
  const button = retypeDialog.querySelector(`[data-letter="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!button || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  button.click();
});
retypeDialog?.addEventListener("submit", (event) => {
  event.preventDefault();
  retypeDialog.close();
  if (event.submitter.value) decideChosen("accept", event.submitter);
});

// Coming back from a document shows what it holds now, not what the browser kept.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("load", async () => {
  // One at a time, which leaves the browser's connections free for decisions.
  for (const src of upcoming) await Object.assign(new Image(), { src }).decode().catch(() => {});
});
selection.moveTo(0);
drawTally();
