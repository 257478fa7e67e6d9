// Opens documents one after another, without loading the page again.
import { byId, fill } from "./dom.js";
import { outbox } from "./outbox.js";
import { showSaveState } from "./save_state.js";
import { request } from "./server.js";
import { imageOf } from "./zoom.js";

// The rest of the code loads while the server renders the first page.
const deskModule = import("./desk.js");

const workspace = byId("workspace");
const { root, back } = workspace.dataset;
// The open document's own pages come first.
const PREFETCH_DELAY = 1500;
let desk;

const ways = {
  back,
  goBack: () => outbox.emptied().then(() => outbox.refused.length || location.assign(back)),
  openNext: () => open(request("next/", {}), {}, "pushState"),
  reload: (token) => open(fetchContent(desk.document.id, desk.document.blindId), { token }),
  catchUpCurrent: () => desk?.editor.catchUp(),
};

const fetchContent = (id, blindId) => request(`${id}/content/?${new URLSearchParams({ annotation: blindId ?? "" })}`);

/** `remember` names the method by which the document's address enters the browser's history. */
async function open(coming, place, remember) {
  if (desk) desk.leaving = true;
  const content = await coming.catch((trouble) => {
    byId("failure").textContent = trouble.message;
    return { nothing: "failed" };
  });
  desk?.close();
  desk = null;
  const address = content.nothing
    ? root
    : content.urls.workspace + (content.blindId ? `?annotation=${content.blindId}` : "");
  if (remember) history[remember](null, "", address);
  workspace.dataset.state = content.nothing ?? "ready";
  if (content.nothing) return fill(byId("document-name"), "Label");
  if (!place.at && !place.page) new Image().src = imageOf(content.pages[content.firstPage - 1]);
  const { Desk } = await deskModule;
  desk?.close();
  workspace.dataset.document = content.id;
  desk = new Desk(content, ways);
  desk.start(place);
  if (!back && content.work.state === "open") prefetchAfter(desk);
}

/** The server renders pages on demand, so ask for the next document's first ones while this one is labelled. */
async function prefetchAfter(current) {
  await new Promise((resolve) => setTimeout(resolve, PREFETCH_DELAY));
  const next = !current.signal.aborted && (await request(`${current.document.id}/upcoming/`).catch(() => null));
  for (const page of next || []) new Image().src = imageOf(page);
}

function openAddress() {
  const query = new URLSearchParams(location.search);
  const id = location.pathname.slice(root.length, -1);
  const at = query
    .get("at")
    ?.match(/^(\d+)-(\d+)$/)
    ?.slice(1)
    .map(Number);
  if (id) open(fetchContent(id, query.get("annotation")), { at, page: Math.trunc(query.get("page")) });
  else open(request("next/", {}), {}, "replaceState");
}

showSaveState();
addEventListener("popstate", openAddress);
// Edits left from an earlier visit go first, since one of them may finish a document.
outbox.send().then(openAddress);
