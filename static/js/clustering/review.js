// Near-merge review. A key shows the waiting pair at once, and the decision is sent behind it.
import { toast } from "../toast.js";

const pairs = document.getElementById("pairs");
const problem = document.getElementById("problem");
const { level } = pairs.dataset;
const history = JSON.parse(document.getElementById("history").textContent);
let requests = Promise.resolve();
let pending = 0;
let unsent = 0;

function show() {
  const shown = Boolean(pairs.firstElementChild);
  document.getElementById("loading").hidden = shown || !pending;
  document.getElementById("done").hidden = shown || pending > 0;
  pairs.ariaBusy = pending > 0;
  for (const button of document.querySelectorAll("[data-action]")) {
    button.disabled = button.dataset.action === "undo" ? !history.length && !unsent : !shown;
  }
}

/** One request at a time, so that the server hears the keys in their order. */
function inTurn(step) {
  pending += 1;
  requests = requests
    .then(step)
    .catch((error) => {
      problem.textContent = error instanceof TypeError ? "The server does not answer, so that was not saved." : error.message;
      problem.hidden = false;
    })
    .finally(() => {
      pending -= 1;
      show();
    });
  show();
}

async function ask(url, body) {
  const headers = { Accept: "application/json", "X-CSRFToken": document.querySelector("[name=csrf-token]").content };
  const response = await fetch(url, body ? { method: "POST", headers, body: new URLSearchParams(body) } : { headers });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `That did not work (error ${response.status}).` }));
  throw new Error(error);
}

async function send(url, body) {
  const answer = await (await ask(url, body)).json();
  for (const [name, count] of Object.entries(answer.waiting)) {
    document.querySelector(`[data-waiting=${name}]`).textContent = count.toLocaleString("en");
  }
  return answer;
}

async function fetchPair(query) {
  return (await ask(`${pairs.dataset.pair}?${new URLSearchParams([["level", level], ...query])}`)).text();
}

/** Keep two pairs loaded. They share no group, so that deciding the first cannot outdate the second. */
async function fill() {
  // While a decision is unsent the server would offer its pair again; its own turn fills afterwards.
  while (pairs.children.length < 2 && !unsent) {
    const avoid = [...pairs.children].flatMap(({ dataset }) => [["avoid", dataset.first], ["avoid", dataset.second]]);
    const html = await fetchPair(avoid);
    if (!html) return;
    pairs.insertAdjacentHTML("beforeend", html);
    show();
  }
}

function decide(action) {
  const { first, second, firstRevision, secondRevision } = pairs.firstElementChild.dataset;
  pairs.firstElementChild.remove();
  unsent += 1;
  inTurn(async () => {
    try {
      const seen = { first, second, first_revision: firstRevision, second_revision: secondRevision };
      const { decision, summary } = await send(pairs.dataset.decide, { action, level, ...seen });
      history.push({ decision, first, second });
      if (summary) toast(`${summary}.`);
    } finally {
      unsent -= 1;
    }
  });
}

function undo() {
  pairs.replaceChildren();
  inTurn(async () => {
    // An earlier turn may have loaded a pair since the key was pressed.
    pairs.replaceChildren();
    // If a step has failed since then, the one before it is not what the reviewer meant to undo.
    if (!history.length || !problem.hidden) return;
    const { decision, first, second } = history.at(-1);
    const { summary } = decision
      ? await send(`${pairs.dataset.log}${decision}/undo/`, {})
      : await send(pairs.dataset.decide, { action: "unskip", level, first, second });
    history.pop();
    if (summary) toast(`Undone: ${summary}.`);
    pairs.innerHTML = await fetchPair([["first", first], ["second", second]]);
  });
}

document.addEventListener("click", ({ target }) => {
  const action = target.closest("[data-action]")?.dataset.action;
  if (!action) return;
  problem.hidden = true;
  if (action === "undo") undo();
  else decide(action);
  inTurn(fill);
});
window.addEventListener("beforeunload", (event) => unsent && event.preventDefault());
inTurn(fill);
