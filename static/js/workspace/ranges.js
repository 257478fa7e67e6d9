// Sets of tokens, as sorted lists of [start, end) that neither overlap nor touch.

export function union(...sets) {
  const merged = [];
  for (const [start, end] of sets.flat().sort((first, second) => first[0] - second[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) merged.push([start, end]);
  }
  return merged;
}

export function subtract(ranges, holes) {
  const left = [];
  const ahead = union(holes);
  let next = 0;
  for (let [start, end] of union(ranges)) {
    for (; next < ahead.length && ahead[next][0] < end; next++) {
      if (ahead[next][0] > start) left.push([start, ahead[next][0]]);
      start = Math.max(start, ahead[next][1]);
      if (ahead[next][1] > end) break;
    }
    if (start < end) left.push([start, end]);
  }
  return left;
}

export const intersect = (first, second) => subtract(first, subtract(first, second));

export const overlaps = (ranges, start, end) => ranges.some(([first, last]) => first < end && start < last);

export const covers = (ranges, start, end) => ranges.some(([first, last]) => first <= start && end <= last);

export const size = (ranges) => ranges.reduce((sum, [start, end]) => sum + end - start, 0);

export const rangeOf = ({ start, end }) => [start, end];
