// Requests, and what can go wrong with them.
import { byId } from "./dom.js";

const { root, user } = byId("workspace").dataset;
const TIMEOUT = 15_000;
let csrf = document.querySelector("meta[name=csrf-token]").content;

/** `kind` is "offline", "signed-out", "broken" (the server's fault) or "refused". */
export class Trouble extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

const signedOut = () => new Trouble("signed-out", "Your sign-in has expired.");
const offline = (cause) => new Trouble("offline", cause ?? "The server does not answer.");

/** `path` is relative to the project's workspace. With a body, the request is a POST. */
export async function request(path, body) {
  let reply = await exchange(path, body);
  if (body && reply.status === 403 && !reply.content) {
    // Signing in again changes the CSRF token. It may also have changed the user, who must not send these edits.
    const session = await request("session/");
    if (String(session.user) !== user) throw signedOut();
    csrf = session.csrf;
    reply = await exchange(path, body);
  }
  const { status, content } = reply;
  if (status === 200 && content !== undefined) return content;
  if (status === 401) throw signedOut();
  if (status === 500) throw new Trouble("broken", content?.error ?? "The server ran into an error.");
  if (status < 400 || status > 500 || status === 429) throw offline(content?.error);
  const cause = status === 404 ? "This document is no longer there for you." : `The server said no (${status}).`;
  throw new Trouble("refused", content?.error ?? cause);
}

async function exchange(path, body) {
  try {
    const response = await fetch(root + path, {
      method: body ? "POST" : "GET",
      headers: { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": csrf },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT),
    });
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    return { status: response.status, content: isJson ? await response.json() : undefined };
  } catch {
    throw offline();
  }
}
