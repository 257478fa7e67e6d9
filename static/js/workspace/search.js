// Search within the document. The current match is the selection, so a type's key labels it.
import { byId } from "./dom.js";
import { search } from "./finding.js";

const [form, field, counter] = ["search", "search-text", "search-count"].map(byId);

export function closeSearch() {
  form.hidden = true;
}

export function openSearch(desk) {
  const { tokens, selection, pages } = desk;
  const from = Math.min(...pages.linesInView(true).map((line) => tokens.place(line.start)));
  let current = 0;
  const show = (index) => {
    const { matches } = desk;
    current = (index + matches.length) % matches.length;
    counter.textContent = matches.length ? `${current + 1} of ${matches.length}` : field.value && "No match";
    if (!matches.length) return selection.clear();
    selection.setRange(...matches[current]);
    pages.reveal(matches[current][0]);
  };
  field.oninput = () => {
    desk.matches = search(tokens, field.value);
    // A page is not unfolded for a match on half a word.
    const ahead = desk.matches.findIndex(([start]) => tokens.place(start) >= from && !pages.isFolded(start));
    show(
      ahead >= 0
        ? ahead
        : Math.max(
            desk.matches.findIndex(([start]) => !pages.isFolded(start)),
            0,
          ),
    );
  };
  field.onkeydown = (event) => {
    if (event.key === "Enter") show(current + (event.shiftKey ? -1 : 1));
    else if (event.key === "Escape") byId("stage").focus();
    else if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
  };
  field.onblur = () => {
    closeSearch();
    desk.matches = [];
    desk.redraw();
  };
  form.hidden = false;
  counter.textContent = "";
  field.focus();
  field.select();
  if (field.value) field.oninput();
}
