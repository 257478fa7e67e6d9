// Works out what a gesture changes, in the form of `labeling.annotation.changes.Change`.
import { covers, intersect, overlaps, rangeOf, subtract } from "./ranges.js";
import { isUndecided, keyOf } from "./work.js";

const row = ({ type, start, end }) => [type, start, end];

function asLabel({ type, start, end, accepted = false, correction = "", confidence, sourceId, sourceName }) {
  return { type, start, end, accepted, correction, confidence, sourceId, sourceName };
}

const asAccepted = (mark) => asLabel({ ...mark, accepted: true });

export const isEmpty = (change) => Object.values(change).every((part) => !part.length);

export function invert({ added, removed, rejected, unrejected, checked, unchecked }) {
  return {
    added: removed,
    removed: added,
    rejected: unrejected,
    unrejected: rejected,
    checked: unchecked,
    unchecked: checked,
  };
}

const accept = (marks) => ({ added: marks.map(asAccepted) });

export const reject = (marks) => ({ rejected: marks.map(row) });

/** Of proposals that overlap each other, the surest. */
export function acceptTogether(work, marks) {
  const kept = new Set();
  for (const mark of marks.toSorted((first, second) => second.confidence - first.confidence)) {
    if (!work.marksUnder(mark).some((other) => kept.has(other))) kept.add(mark);
  }
  return put(work, [...kept]);
}

/** What the machine proposed is rejected, so that it does not come back. */
export function remove(work, mark) {
  const proposed = mark.accepted || work.proposals.some((proposal) => keyOf(proposal) === keyOf(mark));
  return { removed: isUndecided(mark) ? [] : [asLabel(mark)], rejected: proposed ? [row(mark)] : [] };
}

/** The person's label that stands in the way of a new one. */
export function obstacle(work, label, replacing) {
  const replaced = replacing && keyOf(replacing);
  return work.marksUnder(label).find((mark) => !isUndecided(mark) && keyOf(mark) !== replaced);
}

/** New labels overrule the proposals under them, and accept one that says the same. */
export function put(work, labels, replacing) {
  const { removed = [], rejected = [] } = replacing ? remove(work, replacing) : {};
  const overruled = labels
    .flatMap((label) => work.marksUnder(label))
    .filter((mark) => isUndecided(mark) && work.editable.includes(mark.type));
  const rejections = new Map([...rejected, ...overruled.map(row)].map((key) => [String(key), key]));
  const added = labels.map((label) => {
    const same = work.marksByKey.get(keyOf(label));
    rejections.delete(keyOf(label));
    return same ? asAccepted(same) : asLabel(label);
  });
  const unrejected = labels.filter((label) => work.rejections.has(keyOf(label))).map(row);
  return { added, removed, rejected: [...rejections.values()], unrejected };
}

export function correct(mark, correction) {
  if (isUndecided(mark)) return { added: [{ ...asAccepted(mark), correction }] };
  return { removed: [asLabel(mark)], added: [{ ...asLabel(mark), correction }] };
}

/** A person read these ranges: what is filled in there is accepted, and what is undecided stays unknown. */
export function confirm(work, read) {
  const undecided = work.marks.filter(isUndecided);
  const confirmed = (mark) =>
    mark.status === "filled" && work.sought.includes(mark.type) && covers(read, mark.start, mark.end);
  const open = undecided.filter((mark) => !confirmed(mark));
  const checked = byType(work, (type) => {
    const holes = open.filter((mark) => work.shareLayer(mark.type, type)).map(rangeOf);
    return subtract(read, [...holes, ...work.checked.get(type)]);
  });
  const newlyChecked = ({ type, start, end }) =>
    checked.some(({ types, ranges }) => types.includes(type) && overlaps(ranges, start, end));
  const reliedOn = work.marks.filter((mark) => !isUndecided(mark) && newlyChecked(mark)).map(row);
  return { ...accept(undecided.filter(confirmed)), checked, reliedOn };
}

export const uncheck = (work, ranges) => ({
  unchecked: byType(work, (type) => intersect(ranges, work.checked.get(type))),
});

function byType(work, rangesFor) {
  const groups = new Map();
  for (const type of work.sought) {
    const ranges = rangesFor(type);
    if (ranges.length)
      groups.set(String(ranges), { ranges, types: [...(groups.get(String(ranges))?.types ?? []), type] });
  }
  return [...groups.values()];
}
