// The outline: each section, whether it is new, and how far it is checked.
import { byId, el, fill, refill } from "./dom.js";
import { goTo, toggleChecked, toggleLeftOut } from "./reading.js";

const list = byId("outline");
const isManager = "manager" in byId("workspace").dataset;
const STATES = { unseen: "not seen", partly: "partly seen", seen: "seen", checked: "checked", "left-out": "left out" };

export function outline(desk) {
  let drawn = "";
  let current;
  fill(list);

  function item(section, index) {
    const { start, title, depth, state, isNew, key } = section;
    const leftOutHere = desk.work.leftOutKeys.includes(key);
    const mayLeaveOut = isManager && key && (leftOutHere || state !== "left-out");
    const action = leftOutHere ? "Bring back" : "Leave out";
    const open = () => {
      goTo(desk, start);
      byId("stage").focus({ preventScroll: true });
    };
    return el(
      "li",
      { "data-state": state, style: `--depth: ${Math.min(depth, 4) - 1}` },
      el("button.tick", {
        "data-id": `tick-${index}`,
        role: "checkbox",
        "aria-checked": String(state === "checked"),
        "aria-label": `Checked: ${title}`,
        title: `${STATES[state]}; click to ${state === "checked" ? "uncheck" : "check all of it"}`,
        disabled: state === "left-out",
        onclick: () => toggleChecked(desk, section),
      }),
      el("button.title", { "data-id": `title-${index}`, title, onclick: open }, el("span.truncate", {}, title)),
      isNew && state !== "checked" && el("span.badge.accent", {}, "new"),
      mayLeaveOut &&
        el(
          "button.small.leave",
          {
            "data-id": `leave-${index}`,
            "aria-label": `${action}: ${title}`,
            title: `${action} for the whole cluster`,
            onclick: () => toggleLeftOut(desk, section),
          },
          action,
        ),
    );
  }

  list.onkeydown = (event) => {
    const row =
      event.target.closest("li")?.[{ ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key]];
    if (!row) return;
    event.preventDefault();
    row.querySelector(".title").focus();
  };

  return () => {
    const { sections, progress, toRead } = desk.checking.survey;
    const states = sections.map(({ state, isNew }) => state + isNew).join();
    if (states !== drawn || !sections.length) {
      refill(list, sections.length ? sections.map(item) : el("li.muted", {}, "No text was read on these pages."));
      drawn = states;
    }
    byId("outline-progress").value = progress;
    byId("outline-count").textContent = toRead.length ? `${Math.floor(100 * progress)}% read` : "all read";
    const row = list.children[sections.indexOf(desk.section)];
    if (row === current) return;
    current?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    if (!list.matches(":hover, :focus-within")) row?.scrollIntoView({ block: "nearest" });
    current = row;
  };
}
