// Shows whether the edits have reached the server, and what to do when they have not.
import { answerOf, byId, count, el, fill } from "./dom.js";
import { outbox } from "./outbox.js";

async function showRefused() {
  const item = ({ summary, name, refusal }) =>
    el("li", {}, el("b", {}, summary), ` in ${name}`, el("div.muted", {}, refusal));
  fill(byId("refused"), outbox.refused.map(item));
  const answer = await answerOf(byId("refused-dialog"));
  if (answer === "retry") outbox.retryRefused();
  if (answer === "discard") outbox.discardRefused();
}

function alerts() {
  const { waiting, refused, trouble, onlyInMemory } = outbox;
  const where = onlyInMemory ? "kept only while this page stays open" : "kept in this browser";
  const signIn = `${byId("workspace").dataset.signIn}?${new URLSearchParams({ next: location.pathname + location.search })}`;
  const kept = `${count(waiting.length, "edit")} ${waiting.length === 1 ? "is" : "are"} ${where} and will be sent later.`;
  return [
    trouble &&
      waiting.length &&
      el(
        "div.notice.warn",
        { role: "alert" },
        `${trouble.message} ${kept}`,
        trouble.kind === "signed-out" && el("a.button.small", { href: signIn }, "Sign in again"),
      ),
    refused.length &&
      el(
        "div.notice.bad",
        { role: "alert" },
        `${count(refused.length, "edit")} could not be saved. ${refused[0].refusal}`,
        el("button.small", { onclick: showRefused }, "Details"),
      ),
  ].filter(Boolean);
}

export function showSaveState() {
  let drawn;
  const draw = () => {
    const { waiting, refused, trouble } = outbox;
    const [state, text] =
      waiting.length && trouble
        ? ["kept", `${waiting.length} not sent`]
        : waiting.length
          ? ["saving", "Saving"]
          : refused.length
            ? ["refused", "Not saved"]
            : ["saved", "Saved"];
    byId("save-state").dataset.state = state;
    byId("save-state").textContent = text;
    const notices = alerts();
    const said = notices.map((notice) => notice.textContent).join();
    if (said !== drawn) fill(byId("alerts"), notices);
    drawn = said;
  };
  outbox.addEventListener("change", draw);
  draw();
}
