// Builds elements. Text only ever becomes text nodes, so nothing from a document is read as markup.

export const byId = (id) => document.getElementById(id);

/** `selector` is a tag with classes, such as "button.small". Attributes that are false or null are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child));
}

/** Like `fill`, but children that are unchanged stay, which spares the layout. The focus follows its `data-id`. */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.id;
  const present = Map.groupBy(element.children, (child) => child.outerHTML);
  const wanted = children
    .flat(Infinity)
    .flatMap((child) => (child ? (present.get(child.outerHTML)?.shift() ?? child) : []));
  for (const gone of [...present.values()].flat()) gone.remove();
  let next = element.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else element.insertBefore(child, next);
  }
  if (focused) element.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus();
}

export const typeName = (type) =>
  el("span.type", { style: `--type: ${type.colour}` }, el("span.truncate", {}, type.name));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text);

export const quote = (text, most = 60) => `“${shorten(text, most)}”`;

/** Show a dialog, and resolve to the value of the button that closes it. */
export function answerOf(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}
