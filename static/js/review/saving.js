// Sends the grid's decisions in order, and remembers them across screens so that they can be undone.
const HISTORY = `annexa-review ${location.pathname}`;
const MOST_REMEMBERED = 200;

let last = Promise.resolve();
let pending = 0;

export const isSaving = () => pending > 0;

/** Resolves once all that was sent before has been answered. */
export const allAnswered = () => last;

export function newUid() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Rejects with an error whose message is for the user. */
export function send(url, fields) {
  pending += 1;
  const answered = last.then(() => post(url, fields)).finally(() => (pending -= 1));
  last = answered.catch(() => {});
  return answered;
}

async function post(url, fields) {
  const headers = { Accept: "application/json", "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content };
  const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) }).catch(() => {
    throw new Error("The server does not answer, so that may not have been saved.");
  });
  if (response.ok) return;
  const { error } = await response.json().catch(() => ({ error: `That was not saved (error ${response.status}).` }));
  throw new Error(error);
}

const history = () => JSON.parse(sessionStorage.getItem(HISTORY) ?? "[]");
const store = (steps) => sessionStorage.setItem(HISTORY, JSON.stringify(steps.slice(-MOST_REMEMBERED)));

export const lastStep = () => history().at(-1);
export const remember = (step) => store([...history(), step]);
export const forget = (uid) => store(history().filter((step) => step.uid !== uid));

addEventListener("beforeunload", (event) => {
  if (isSaving()) event.preventDefault();
});
