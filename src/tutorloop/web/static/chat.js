// Runs the chat page.

import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { byId } from "./dom.js";
import { buildMap, showProgress } from "./map.js";
import * as outbox from "./outbox.js";
import { Returned } from "./returned.js";
import { countDown } from "./timer.js";
import * as transcript from "./transcript.js";

const NEWS_EVERY = 30000;

let turn = 0;
let awaiting = false; // something may be waiting for the teacher
let busy = true; // waiting for the server
let offline = false;
let refused = false; // the chat would not open, so only the student makes it try again
let timed = false; // a quiz with a deadline
let endQuiz = null; // set when the time is up, and called once nothing else is being sent
let timeIsUp = false;
let news = "";
let playing = Promise.resolve();

const conversation = new Conversation(byId("chat").dataset, (trouble) => {
  offline = trouble;
  document.querySelector("[data-sending]")?.classList.toggle("unsent", trouble);
  showNotice();
});
const composer = new Composer({
  onSend: (text, typed) => send({ text }, typed),
  onDraft: (text) => {
    conversation.draft = text;
    returned.onDraft(text);
  },
  preview: (text) => conversation.preview(text),
});
const returned = new Returned(composer, showNotice);

/** Promises no more than is so of the replies that are waiting. */
function whileOffline() {
  const waiting = outbox.waiting();
  const inQuiz = waiting.some((reply) => reply.timed);
  const fragile = waiting.some(outbox.onlyInMemory);
  if (waiting.length && !inQuiz && !fragile) return [gettext("Can't reach the tutor. Your reply is safe on this device, and I'll keep trying.")];
  return [
    gettext("Can't reach the tutor. I'll keep trying."),
    inQuiz && !timeIsUp && gettext("Your answer counts only if it gets through before the time is up."),
    inQuiz && timeIsUp && gettext("The time is up. Your answer counts only if it got through before then."),
    fragile ? gettext("Keep this page open, or your reply will be lost.") : inQuiz && !timeIsUp && gettext("Keep this page open."),
  ];
}

/** Built afresh from every part, so that no piece of news hides a warning. */
function showNotice() {
  const text = [news, ...(offline ? whileOffline() : []), returned.show()].filter(Boolean).join(" ");
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
}

function notify(text) {
  news = text;
  showNotice();
}

async function load() {
  busy = true;
  await playing;
  const opened = await conversation.open().catch((error) => error);
  refused = opened instanceof Error;
  composer.text ||= conversation.draft;
  returned.offer();
  if (refused) {
    busy = false;
    if (opened.status === 403) transcript.replaceAll([]); // it is not to be read just now
    composer.offer(null);
    startTimer({ seconds_left: null });
    return notify(opened.message);
  }
  notify(opened.problem);
  buildMap(opened.lessons, (lesson) => send({ text: "", lesson }));
  const fresh = opened.turn === 1 && !turn; // so the opening is typed out
  transcript.replaceAll(fresh ? [] : opened.messages);
  startTimer(opened);
  show({ ...opened, messages: fresh ? opened.messages : [] });
}

function startTimer({ seconds_left: seconds, lessons }) {
  timed = seconds !== null;
  timeIsUp = false;
  endQuiz = null;
  countDown(seconds, {
    onLastMinute: () => notify(gettext("One minute left.")),
    onZero: () => {
      timeIsUp = true;
      notify(""); // the last minute is over
    },
    onEnd: () => {
      endQuiz = () => send({ text: "", lesson: lessons[0].id });
      if (!busy) endQuiz();
    },
  });
}

function show(response) {
  turn = response.turn;
  awaiting ||= response.awaiting;
  busy = false;
  showProgress(response.view);
  if (response.done) startTimer({ seconds_left: null });
  byId("finished").hidden = !(response.done && conversation.owned);
  playing = transcript.play(response.messages).then(() => composer.offer(response.view));
  const end = endQuiz;
  endQuiz = null;
  end?.();
}

async function send(input, typed = false) {
  if (busy) return;
  if (refused) {
    const before = turn;
    await load();
    if (refused || busy || turn !== before) return; // they haven't seen this question yet
    typed &&= composer.text.trim() === input.text;
  }
  busy = true;
  if (input.lesson) endQuiz = null;
  transcript.hurry();
  const sending = conversation.send({ turn, ...input }, timed);
  if (typed) composer.text = "";
  notify("");
  await playing;
  composer.offer(null);
  const bubble = input.lesson ? null : transcript.addReply(input.text);
  bubble?.toggleAttribute("data-sending", true);
  bubble?.classList.toggle("unsent", offline);
  const { response, problem } = await sending;
  bubble?.removeAttribute("data-sending");
  if (response && timeIsUp && !response.done && input.lesson) return load(); // they were given longer
  if (response) return show(response);
  bubble?.remove();
  await load();
  if (problem && !refused) notify(problem);
}

/** Follows other tabs, and takes over a reply from one that was closed. */
function catchUp() {
  if (!busy && !refused && (conversation.movedOn(turn) || outbox.waiting().length)) load();
}

addEventListener("storage", () => {
  showNotice();
  if (!busy && !refused && conversation.movedOn(turn)) load();
});
addEventListener("online", catchUp);
addEventListener("beforeunload", (event) => outbox.waiting().some(outbox.onlyInMemory) && event.preventDefault());
setInterval(async () => {
  catchUp();
  if (!awaiting || busy || refused || document.hidden) return;
  const latest = await conversation.news().catch(() => ({ awaiting }));
  awaiting = latest.awaiting || latest.unread;
  if (!latest.unread || busy) return;
  await load();
  if (!refused) notify(gettext("Your teacher has replied."));
}, NEWS_EVERY);
byId("restart")?.addEventListener("click", () => {
  const warning = outbox.here().length ? ` ${gettext("Your unsent reply will be lost.")}` : "";
  if (!confirm(gettext("Start this course again from the beginning?") + warning)) return;
  outbox.here().forEach(outbox.remove);
  conversation.forget();
  location.reload();
});
if (!matchMedia("(pointer: coarse)").matches) byId("reply").focus();
load();
