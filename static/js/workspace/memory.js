// What the browser remembers of the last few documents: what was seen of each, and its undo steps.
import { byId } from "./dom.js";

const MOST_DOCUMENTS = 10;

export function memoryOf(storage, subject, { name, readingId, blindId }) {
  const key = `annexa-${subject}`;
  const identity = [byId("workspace").dataset.user, readingId, blindId, name].join(" ");
  const entries = () => JSON.parse(storage.getItem(key)) ?? [];
  return {
    recall: () => new Map(entries()).get(identity),
    keep(value) {
      const others = entries().filter(([other]) => other !== identity);
      try {
        storage.setItem(key, JSON.stringify([[identity, value], ...others].slice(0, MOST_DOCUMENTS)));
      } catch {
        // The room is better left to edits that have not been sent.
        storage.removeItem(key);
      }
    },
  };
}
