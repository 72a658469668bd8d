// On a shared computer, nothing of one person's may be left for the next. The one exception is an
// unsent reply, which outlasts a sign-in that expires, but not the next person's signing in.

import { byId } from "./dom.js";
import * as outbox from "./outbox.js";
import { remind } from "./reminder.js";
import { kept } from "./storage.js";

const { who, idle } = document.body.dataset;
const OWNER = "private:owner";
const ACTIVE = "private:active";
const TIMEOUT = 15000;
const RETRY_AFTER = 2000;
let lastActive = Date.now();
let leaving = false;

const isOurs = () => kept.get(OWNER) === Number(who);

function clearDrafts() {
  for (const key of kept.keys("private:")) if (key !== OWNER) kept.remove(key);
}

function noteActivity() {
  lastActive = Date.now();
  kept.set(ACTIVE, lastActive);
}

function stopPage() {
  leaving = true;
  dispatchEvent(new Event("tutorloop:leaving"));
}

function leaveIfSignedOut() {
  if (leaving || isOurs()) return;
  stopPage();
  outbox.all().filter(outbox.onlyInMemory).forEach(outbox.remove);
  location.replace("/");
}

function signOutIfIdle() {
  leaveIfSignedOut();
  if (leaving || Date.now() - Math.max(lastActive, kept.get(ACTIVE)) <= idle * 1000) return;
  if (outbox.all().length) signOutKeepingReplies();
  else byId("sign-out")?.submit();
}

/** The network is probably down, so the page is covered at once and the server is told when it can be. */
async function signOutKeepingReplies() {
  stopPage();
  clearDrafts();
  const lost = outbox.all().filter(outbox.onlyInMemory);
  lost.forEach(outbox.remove);
  const own = outbox.all().filter((reply) => reply.owner === who);
  cover({ kept: own.length, timed: own.some((reply) => reply.timed), lost: lost.length });
  while (!(await postSignOut())) await new Promise((resume) => setTimeout(resume, RETRY_AFTER));
  const next = own.length ? `/sign-in?next=${encodeURIComponent(own[0].page)}` : "/";
  if (lost.length) byId("sign-in-again").hidden = false; // stay, so that they read of the loss
  else location.replace(kept.get(OWNER) && !isOurs() ? "/" : next);
}

/** Whether it is done. */
async function postSignOut() {
  if (!isOurs()) return true;
  const form = byId("sign-out");
  const body = new FormData(form);
  body.set("idle", "yes"); // so that the server doesn't have the browser wipe its storage
  const options = { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT) };
  const response = await fetch(form.action, options).catch(() => null);
  const done = Boolean(response) && response.status < 500;
  if (done && isOurs()) kept.remove(OWNER);
  return done;
}

function cover(sentences) {
  for (const part of document.body.children) part.hidden = true;
  const made = byId("signed-out").content.firstElementChild.cloneNode(true);
  for (const line of made.querySelectorAll("[data-if]")) line.hidden = !sentences[line.dataset.if];
  made.classList.add("signed-out");
  document.body.append(made);
}

function confirmSignOut(event) {
  const warning = gettext("A reply hasn't been sent yet. If you sign out now, it will be lost. Sign out anyway?");
  if (outbox.all().length && !confirm(warning)) return event.preventDefault();
  // Here too, since the server may be out of reach.
  outbox.all().forEach(outbox.remove);
  clearDrafts();
}

if (!isOurs()) {
  clearDrafts();
  kept.set(OWNER, Number(who) || null);
}
if (who) {
  const others = outbox.all().filter(({ owner }) => owner && owner !== who);
  others.forEach(outbox.remove);
  // The sign-in page was leading back to the last student's chat.
  if (!byId("chat") && others.some(({ page }) => page === location.pathname)) location.replace("/");
  noteActivity();
  addEventListener("tutorloop:active", noteActivity);
  setInterval(signOutIfIdle, Math.min(idle * 100, 15000));
  addEventListener("storage", leaveIfSignedOut); // signing out in one tab empties the others
  byId("sign-out")?.addEventListener("submit", confirmSignOut);
}
remind();
addEventListener("storage", remind);
addEventListener("pageshow", (event) => event.persisted && location.reload());
