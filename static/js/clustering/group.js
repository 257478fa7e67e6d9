// A cluster's or an author's page: buttons wait until there is something for them to act on.
const members = document.getElementById("members");
const ticks = [...members.querySelectorAll("[name=documents]")];

function showTicks() {
  const count = ticks.filter((tick) => tick.checked).length;
  for (const button of members.querySelectorAll("[data-needs-ticks]")) button.disabled = !count;
  const status = members.querySelector("[data-ticked]");
  if (status) status.textContent = count ? `${count} ticked` : "Tick documents to take them out";
}

function showChoices() {
  for (const button of document.querySelectorAll("[data-needs-choice]")) {
    button.disabled = !button.closest("dialog").querySelector("[name=second]:checked");
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-tick-all]")) for (const tick of ticks) tick.checked = target.checked;
  showTicks();
  showChoices();
});
document.addEventListener("htmx:afterSwap", showChoices);

// Enter would press the form's first button, which splits.
members.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  event.target.closest("dialog")?.querySelector("[data-needs-choice]").click();
});
showTicks();
