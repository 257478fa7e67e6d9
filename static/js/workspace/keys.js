// Turns key presses and clicks on buttons into commands.
import { COMMANDS, isOffered } from "./commands.js";
import { byId } from "./dom.js";
import { applyType } from "./labeling.js";

const stage = byId("stage");
const NAMES = { " ": "Space", Escape: "Esc", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** By the character typed, so that Z is Z on any layout, and ? is ? whichever keys it takes. */
function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const isLetter = /^[a-z]$/i.test(key);
  const isSign = key.length === 1 && key !== " " && !isLetter;
  const name = NAMES[key] ?? (isLetter ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && "Ctrl", shiftKey && !isSign && "Shift", name].filter(Boolean).join(" ");
}

/** On AZERTY the top row gives signs unless Shift is held, so there the key's place counts too. */
function typeFor({ work, selection }, event) {
  const withKey = (key) => key && work.types.find((type) => type.key === key.toLowerCase());
  const plain = !event.shiftKey && !event.ctrlKey && !event.metaKey && selection.ranges.length;
  return withKey(nameOf(event)) || (plain && withKey(event.code.match(/^Digit(\d)$/)?.[1]));
}

export function keys(desk) {
  const { signal } = desk;

  document.addEventListener(
    "keydown",
    (event) => {
      const { target } = event;
      if (!event.key || event.altKey || target.closest("input, dialog") || desk.leaving) return;
      const onPage = target === stage || target === document.body;
      const name = nameOf(event);
      if (name === "Esc" && !onPage) return stage.focus();
      const type = typeFor(desk, event);
      const command = Object.values(COMMANDS).find(
        (command) => command.keys.includes(name) && (onPage || !command.onPage) && isOffered(desk, command),
      );
      if (!type && !command) return;
      event.preventDefault();
      if (event.repeat && (type || !command.repeats)) return;
      if (type) applyType(desk, type);
      else command.run(desk, event);
    },
    { signal },
  );

  document.addEventListener(
    "click",
    (event) => {
      const control = event.target.closest("#workspace button");
      // After a click, the next key is meant for the page. Someone on the keyboard keeps their place in a list.
      if (control && (event.detail || control.dataset.command)) stage.focus({ preventScroll: true });
      const command = COMMANDS[control?.dataset.command];
      if (command && isOffered(desk, command)) command.run(desk, event);
    },
    { signal, capture: true },
  );
}
