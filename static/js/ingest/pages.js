// Choosing pages: one, a run with Shift, or all.
const form = document.getElementById("sheets");
const boxes = [...form.querySelectorAll("[name=pages]")];
const all = document.getElementById("all-sheets");
let last = 0;

function showChoice() {
  const count = boxes.filter((box) => box.checked).length;
  all.checked = count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  document.getElementById("chosen-sheets").textContent = count ? `${count} of ${boxes.length} chosen` : "Choose pages";
  for (const button of form.querySelectorAll("button")) button.disabled = !count;
}

all.addEventListener("change", () => {
  for (const box of boxes) box.checked = all.checked;
  showChoice();
});

boxes.forEach((box, index) => {
  box.closest("label").addEventListener("click", (event) => {
    // Browsers differ on whether a click on a label with Shift held reaches its box.
    if (event.target !== box) {
      event.preventDefault();
      box.checked = !box.checked;
    }
    const run = event.shiftKey ? boxes.slice(Math.min(last, index), Math.max(last, index) + 1) : [];
    for (const other of run) other.checked = box.checked;
    last = index;
    showChoice();
  });
});

showChoice();
