// Sends files a batch at a time, so that thousands go through and reading starts on the first.
import { droppedFiles, pickedFiles } from "./dropped.js";

const BATCH_FILES = 50;
const BATCH_BYTES = 20e6;
const FIRST_SAMPLE = 300;
const RETRY_SECONDS = [1, 4];

const byId = (id) => document.getElementById(id);
const drop = byId("drop");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sizeOf = (entries) => entries.reduce((sum, { file }) => sum + file.size, 0);

let queue = [];
let unsent = [];
let round = null;

/** By name. Of very many, a sample from all over goes first, since labeling starts on the first that are read. */
function inSendingOrder(entries) {
  const sorted = entries.toSorted((a, b) => (a.name > b.name ? 1 : -1));
  const step = Math.max(Math.floor(sorted.length / FIRST_SAMPLE), 1);
  return sorted.filter((_, index) => index % step === 0).concat(sorted.filter((_, index) => index % step));
}

function add(entries) {
  const idle = !round;
  round ??= { files: 0, bytes: 0, sentFiles: 0, sentBytes: 0, alreadyRead: 0, ignored: 0, rows: 0, started: performance.now() };
  for (const entry of inSendingOrder(entries)) {
    if (entry.file?.size > drop.dataset.maxBytes && !/\.zip$/i.test(entry.name)) {
      unsent.push({ name: entry.name, problem: `It is larger than the limit of ${drop.dataset.maxBytes / 2 ** 20} MB.` });
    } else if (entry.file) {
      queue.push(entry);
      round.files += 1;
      round.bytes += entry.file.size;
    } else {
      unsent.push(entry);
    }
  }
  if (idle) sendAll();
}

function nextBatch() {
  let length = 1;
  while (length < Math.min(queue.length, BATCH_FILES) && sizeOf(queue.slice(0, length + 1)) <= BATCH_BYTES) length += 1;
  return queue.splice(0, length);
}

async function sendAll() {
  byId("sending").hidden = byId("sending-bar").hidden = false;
  showUnsent();
  while (queue.length) {
    showProgress(0);
    const batch = nextBatch();
    const answer = await sendPatiently(batch);
    if (answer.error) {
      // Without a server or a sign-in, the rest would fail in the same way.
      const lost = answer.hopeless ? batch.concat(queue.splice(0)) : batch;
      unsent = unsent.concat(lost.map((entry) => ({ ...entry, problem: answer.error })));
    } else {
      round.sentFiles += batch.length;
      round.alreadyRead += answer.already_read;
      round.ignored += answer.ignored;
      round.rows += answer.metadata_rows;
      document.body.dispatchEvent(new Event("sent"));
    }
    round.sentBytes += sizeOf(batch);
    showUnsent();
  }
  showEnd();
  round = null;
}

async function sendPatiently(batch) {
  let answer = await send(batch);
  for (const seconds of RETRY_SECONDS) {
    if (!answer.passing) break;
    await new Promise((resume) => setTimeout(resume, seconds * 1000));
    answer = await send(batch);
  }
  return answer;
}

/** By XMLHttpRequest, since fetch does not report how much has gone out. Sending a batch twice does no harm. */
function send(batch) {
  const body = new FormData();
  for (const { name, file } of batch) {
    body.append("names", name);
    body.append("files", file, "file");
  }
  const request = new XMLHttpRequest();
  request.open("POST", drop.dataset.url);
  request.responseType = "json";
  request.setRequestHeader("Accept", "application/json");
  request.setRequestHeader("X-CSRFToken", document.querySelector("meta[name=csrf-token]").content);
  request.upload.onprogress = ({ loaded, total }) => showProgress((sizeOf(batch) * loaded) / total);
  request.send(body);
  return new Promise((resolve) => (request.onloadend = () => resolve(answerTo(request))));
}

function answerTo({ status, response }) {
  if (status === 200 && response) return response;
  if (status === 413) return { error: "A proxy in front of Annexa does not let so large an upload through." };
  const error = response?.error ?? (status ? `The server answered with error ${status}.` : "The server does not answer.");
  return { error, passing: !status || status >= 500, hopeless: [0, 401, 403].includes(status) };
}

function showProgress(bytesUnderWay) {
  const share = Math.min((round.sentBytes + bytesUnderWay) / (round.bytes || 1), 1);
  const spent = (performance.now() - round.started) / 1000;
  const left = Math.ceil((spent * (1 - share)) / share);
  const unpacking = share === 1 ? "Storing…" : "";
  byId("sending-title").textContent = `Sending: ${round.sentFiles.toLocaleString("en")} of ${count(round.files, "file")}`;
  byId("sending-bar").value = share;
  byId("sending-left").textContent =
    unpacking || (spent > 1 && share ? `About ${left < 90 ? `${left} s` : `${Math.round(left / 60)} min`} left` : "");
}

function showEnd() {
  const notes = [];
  if (round.alreadyRead) notes.push(`${count(round.alreadyRead, "document")} had been read before.`);
  if (round.ignored) notes.push(`Ignored ${count(round.ignored, "file")} of notes or logs.`);
  if (round.rows) notes.push(`${count(round.rows, "row")} of metadata loaded.`);
  const nothing = !round.files && !unsent.length;
  byId("sending-title").textContent = nothing ? "There was no file in that." : `${count(round.sentFiles, "file")} sent`;
  byId("sending-left").textContent = notes.join(" ");
  byId("sending-bar").hidden = true;
}

function showUnsent() {
  const lines = unsent.slice(0, 10).map(({ name, problem }) => `${name} was not sent. ${problem}`);
  if (unsent.length > lines.length) lines.push(`${count(unsent.length - lines.length, "more file")} not sent.`);
  byId("unsent").replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  byId("unsent").hidden = !lines.length;
  byId("resend").hidden = !unsent.some(({ file }) => file);
}

byId("resend").firstElementChild.addEventListener("click", () => add(unsent.splice(0)));

for (const button of drop.querySelectorAll("[data-picks]")) {
  const input = byId(button.dataset.picks);
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    add(pickedFiles(input));
    input.value = "";
  });
}

// The whole window takes the drop, or a near miss would have the browser open the PDF in place of this page.
addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("ready");
});
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || drop.classList.remove("ready"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  drop.classList.remove("ready");
  add(await droppedFiles(event.dataTransfer));
});
addEventListener("beforeunload", (event) => round && event.preventDefault());
