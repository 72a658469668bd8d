// On the pages outside the chat, says that a reply is still unsent, and leads back to it.

import { byId, element } from "./dom.js";
import * as outbox from "./outbox.js";

const { who } = document.body.dataset;
const TIMED = gettext("A quiz answer counts only if it gets through before the time is up.");
let shown = "[]";

function banner(...parts) {
  return element("p", { className: "banner" }, ...parts.filter(Boolean).flatMap((part) => [part, " "]));
}

/** Anyone may be looking, so it gives neither the words nor whose they are. */
function forSignedOut(replies) {
  const link = element("a", { href: `/sign-in?next=${encodeURIComponent(replies[0].page)}` }, gettext("Sign in"));
  return banner(
    gettext("You were signed out with a reply still unsent. It is kept on this device, unless someone else signs in first. Sign in to go back to it."),
    replies.some((reply) => reply.timed) && TIMED,
    location.pathname !== "/sign-in" && link,
  );
}

function forOwner(reply) {
  const ended = reply.returned === "ended";
  let sentence = gettext("This reply is still waiting to be sent:");
  if (ended) sentence = gettext("That chat is no longer open to you, so this reply can't be sent:");
  else if (reply.returned) sentence = gettext("This reply wasn't used:");
  const discard = () => {
    outbox.remove(reply);
    remind();
  };
  return banner(
    sentence,
    element("q", {}, reply.text),
    reply.timed && !reply.returned && TIMED,
    element("br"),
    !ended && element("a", { href: reply.page }, reply.returned ? gettext("Open the chat") : gettext("Open the chat to send it")),
    !ended && "·",
    element("button", { type: "button", className: "link", onclick: discard }, gettext("Discard it")),
  );
}

export function remind() {
  const place = byId("unsent");
  if (!place) return;
  // This is a chat's address, and the server gave another page instead.
  if (who) for (const reply of outbox.waiting()) outbox.handBack(reply, "ended");
  const replies = outbox.all().filter(({ owner }) => owner && (!who || owner === who));
  if (shown === JSON.stringify(replies)) return; // or a screen reader would say it again
  shown = JSON.stringify(replies);
  place.replaceChildren(...(who || !replies.length ? replies.map(forOwner) : [forSignedOut(replies)]));
}
