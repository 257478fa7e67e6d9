// A dialog that asks for one line of text.
import { answerOf, byId, el, fill } from "./dom.js";

/** Resolves to the text, or to null if the person cancels. `examples` are answers that take one click. */
export async function ask({ title, note, image, label, text = "", action, examples = [], optional = false }) {
  const [dialog, field, picture] = ["ask-dialog", "ask-text", "ask-image"].map(byId);
  for (const [part, content] of Object.entries({ title, note, label, submit: action }))
    fill(byId(`ask-${part}`), content);
  picture.hidden = !image;
  picture.removeAttribute("src");
  if (image) picture.src = image;
  Object.assign(field, { value: text, required: !optional, pattern: ".*\\S.*" });
  const useExample = ({ target }) => {
    field.value = target.textContent;
    field.focus();
  };
  fill(
    byId("ask-examples"),
    examples.map((example) => el("button.small", { type: "button", onclick: useExample }, example)),
  );
  byId("ask-examples").hidden = !examples.length;
  const answer = answerOf(dialog);
  field.select();
  return (await answer) === "yes" ? field.value.trim() : null;
}
