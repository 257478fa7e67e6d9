// Behaviour that any page gets by an attribute: data-confirm, data-autosubmit, data-copy, data-opens and data-key.
import { toast } from "./toast.js";

const FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select";

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("application/json");
  toast(explained ? JSON.parse(xhr.responseText).error : `That did not work (error ${xhr.status}).`, "bad");
});
document.addEventListener("htmx:sendError", () => toast("The server does not answer.", "bad"));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("[data-autosubmit]")) target.form.requestSubmit();
});

document.addEventListener("click", async ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  const copier = target.closest("[data-copy]");
  if (copier) {
    const field = document.getElementById(copier.dataset.copy);
    field.select();
    // Browsers give the clipboard only to HTTPS and loopback; elsewhere the text is left selected.
    await navigator.clipboard?.writeText(field.value).then(() => toast("Copied.", "good"));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.closest(`${FIELDS}, dialog`)) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  // Space or Enter would press a focused button or switch again.
  if (control.matches(FIELDS)) control.focus();
  control.click();
});
