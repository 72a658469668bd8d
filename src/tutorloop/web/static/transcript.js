// Shows the messages, at the pace of someone typing.

import { byId, element } from "./dom.js";

const list = byId("messages");
const scroller = byId("scroller");
const typing = byId("typing");
const announcer = byId("announcer");
const calm = matchMedia("(prefers-reduced-motion: reduce)");

let hurried = false;
let wake = () => {};
let following = true; // false while the student has scrolled back to read

export function hurry() {
  hurried = true;
  wake();
}

function bubble({ role, kind, text, html, worded }) {
  const speaker = element("span", { className: "unseen" }, kind === "teacher" ? "" : role === "tutor" ? gettext("Tutor: ") : gettext("You: "));
  // The server builds a tutor's HTML from Markdown, with the author's own tags escaped.
  const body = role === "tutor" ? element("div", { innerHTML: html }) : element("div", {}, text);
  const made = element("div", { className: `message ${kind}` }, body);
  if (worded) made.append(element("small", { className: "worded" }, gettext("Worded by a language model")));
  if (kind === "teacher") made.prepend(element("small", { className: "from" }, gettext("Your teacher")));
  if (kind === "lesson") Object.assign(made, { role: "heading", ariaLevel: 2 });
  else made.prepend(speaker);
  return made;
}

function follow() {
  if (following) scroller.scrollTop = scroller.scrollHeight;
}

/** A formula too wide for the screen scrolls, so the keyboard must be able to reach it. */
function mindWidth(bubbles) {
  const wide = bubbles.filter((made) => made.scrollWidth > made.clientWidth + 1);
  for (const made of wide) made.tabIndex = 0;
}

export function replaceAll(messages) {
  const bubbles = messages.map(bubble);
  const all = document.createDocumentFragment();
  for (const made of bubbles) all.append(made);
  list.replaceChildren(all);
  mindWidth(bubbles);
  following = true;
  follow();
}

export function addReply(text) {
  const made = bubble({ role: "student", kind: "reply", text });
  list.append(made);
  following = true;
  follow();
  return made;
}

export async function play(messages) {
  hurried = calm.matches;
  following = true;
  announcer.replaceChildren(...messages.map(({ text }) => element("p", {}, text)));
  let previous = "";
  for (const message of messages) {
    if (!hurried) {
      typing.hidden = false;
      follow();
      // Long enough to read the message before, and never long enough to bore.
      const pause = Math.min(250 + previous.length * 14, 1800);
      await new Promise((resume) => setTimeout((wake = resume), pause));
    }
    const made = bubble(message);
    made.classList.add("new");
    list.append(made);
    mindWidth([made]);
    previous = message.text;
  }
  if (document.activeElement === typing) byId("reply").focus();
  typing.hidden = true;
  follow();
}

let lastTop = 0;
scroller.addEventListener("scroll", () => {
  const gap = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
  if (gap < 40 || scroller.scrollTop < lastTop) following = gap < 40;
  lastTop = scroller.scrollTop;
});
// Images load late, and the keyboard and buttons come and go.
const sizes = new ResizeObserver(follow);
sizes.observe(scroller);
sizes.observe(list);
scroller.addEventListener("click", hurry);
addEventListener("keydown", (event) => event.key !== "Tab" && hurry(), true);
