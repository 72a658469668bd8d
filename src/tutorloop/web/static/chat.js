// Runs the chat page.

import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { byId } from "./dom.js";
import { buildMap, showProgress } from "./map.js";
import { countDown } from "./timer.js";
import * as transcript from "./transcript.js";

const OFFLINE = gettext("Can't reach the tutor. Your reply is safe, and I'll keep trying.");
const MOVED_ON = gettext("The chat had moved on in another tab, so your reply wasn't used. It's below.");
const NEWS_EVERY = 30000;

let turn = 0;
let awaiting = false; // something may be waiting for the teacher
let busy = true; // waiting for the server
let playing = Promise.resolve();

const notify = (text) => (byId("notice").textContent = text);
const conversation = new Conversation(byId("chat").dataset, (trouble) => {
  notify(trouble ? OFFLINE : "");
  document.querySelector("[data-sending]")?.classList.toggle("unsent", trouble);
});
const composer = new Composer({
  onSend: (text, typed) => send({ text }, typed),
  onDraft: (text) => (conversation.draft = text),
  preview: (text) => conversation.preview(text),
});

async function load() {
  busy = true;
  await playing;
  try {
    const opened = await conversation.open();
    composer.text ||= opened.late || conversation.draft;
    if (opened.late) notify(MOVED_ON);
    buildMap(opened.lessons, (lesson) => send({ text: "", lesson }));
    const fresh = opened.turn === 1 && !turn; // so the opening is typed out
    transcript.replaceAll(fresh ? [] : opened.messages);
    show({ ...opened, messages: fresh ? opened.messages : [] });
    countDown(opened.seconds_left, () => send({ text: "", lesson: opened.lessons[0].id }));
  } catch (error) {
    notify(error.message);
  }
}

function show(response) {
  turn = response.turn;
  awaiting ||= response.awaiting;
  busy = false;
  showProgress(response.view);
  if (response.done) countDown(null);
  byId("finished").hidden = !(response.done && conversation.owned);
  playing = transcript.play(response.messages).then(() => composer.offer(response.view));
}

async function send(input, typed = false) {
  if (busy) return;
  busy = true;
  transcript.hurry();
  const sending = conversation.send({ turn, ...input });
  sending.catch(() => {}); // handled below, once the last messages are out
  if (typed) composer.text = "";
  await playing;
  composer.offer(null);
  const bubble = input.lesson ? null : transcript.addReply(input.text);
  bubble?.toggleAttribute("data-sending", true);
  try {
    show(await sending);
  } catch (error) {
    composer.text ||= input.text;
    await load();
    if (error.status === 401) return; // loading has said what to do
    if (input.text || error.status !== 409) notify(error.status === 409 ? MOVED_ON : error.message);
  }
  bubble?.removeAttribute("data-sending");
}

addEventListener("storage", () => !busy && conversation.movedOn(turn) && load());
setInterval(async () => {
  if (!awaiting || busy || document.hidden) return;
  const news = await conversation.news().catch(() => ({ awaiting }));
  awaiting = news.awaiting || news.unread;
  if (!news.unread || busy) return;
  await load();
  notify(gettext("Your teacher has replied."));
}, NEWS_EVERY);
byId("restart")?.addEventListener("click", () => {
  if (!confirm(gettext("Start this course again from the beginning?"))) return;
  conversation.forget();
  location.reload();
});
if (!matchMedia("(pointer: coarse)").matches) byId("reply").focus();
load();
