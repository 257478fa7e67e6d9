// The top of the page: the document's name and state, the buttons, and notices about it.
import { applies, COMMANDS, isOffered } from "./commands.js";
import { byId, count, el, fill, quote, refill } from "./dom.js";
import { zoom } from "./zoom.js";

const PURPOSES = {
  audit:
    "Audit: label all of this document. Nothing is filled in, so that propagation can be scored against your labels.",
  second: "Second opinion: label this document without seeing the first person’s labels.",
};

function notices(desk) {
  const { work, pages } = desk;
  const notice = (tone, ...content) => el(`div.notice${tone}`, {}, content);
  const visit = (box, text) =>
    box.page <= pages.sheets.length && el("button.small", { onclick: () => pages.revealBox(box, true) }, text);
  const names = work.againFor.map((id) => work.typesById.get(id).name).join(", ");
  return [
    work.locked && notice(".warn", work.locked),
    !work.locked && work.otherHolder && notice(".warn", `${work.otherHolder} is labeling this document now.`),
    work.state === "open" && PURPOSES[work.purpose] && notice("", PURPOSES[work.purpose]),
    names && notice("", `This document was finished before there was a type for ${names}. Look for that alone.`),
    work.state === "skipped" && notice(".warn", `Skipped by ${work.owner || "a command"}: ${work.skipReason}`),
    desk.passage &&
      notice(
        "",
        "Label what the marked passage holds, then check it.",
        el("button.small.primary", { "data-command": "check" }, "Check it and go back", el("kbd", {}, "Shift C")),
      ),
    work.flags.map(({ by, comment, page, quote: words }) =>
      notice(".warn", `Flagged by ${by ?? "a former member"}: ${comment}`, page && visit({ page }, quote(words, 30))),
    ),
    work.strays.length &&
      notice(
        ".warn",
        `${count(work.strays.length, "label")} lost ${work.strays.length === 1 ? "its" : "their"} place when this document was read again:`,
        work.strays.map(({ type, text, boxes: [[page, box] = [1, []]] }) =>
          visit({ page, top: box[1] }, `${work.typesById.get(type).name} ${quote(text, 30)}`),
        ),
      ),
  ];
}

export function header(desk) {
  const { name, about, urls } = desk.document;
  document.title = [name, ...document.title.split(" · ").slice(-2)].join(" · ");
  Object.assign(byId("document-name"), { textContent: name, title: name });
  byId("cluster-link").href = urls.cluster;
  byId("pages-link").href = urls.pages;
  let drawn;

  return () => {
    const { work } = desk;
    for (const button of document.querySelectorAll(".topbar [data-command]")) {
      const command = COMMANDS[button.dataset.command];
      button.title = [button.ariaLabel, command.keys[0]].filter(Boolean).join(": ");
      button.disabled = !isOffered(desk, command);
      if (button.closest(".actions")) button.hidden = !applies(desk, command);
    }
    refill(byId("zoom"), el("span", {}, `${Math.round(100 * zoom)}%`));
    if (work.types === drawn) return;
    const finished =
      work.state === "finished" && el("span.badge.good", {}, work.owner ? `Finished by ${work.owner}` : "Finished");
    fill(byId("document-facts"), el("span.muted.small.truncate", {}, about.join(" · ")), finished);
    fill(byId("banners"), notices(desk));
    // The list of types is a new one just when the server has been heard from.
    drawn = work.types;
  };
}
