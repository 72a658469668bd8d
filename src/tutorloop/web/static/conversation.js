// Talks to the server. A reply stays in the outbox until the server has acknowledged it.

import * as outbox from "./outbox.js";
import { framed, kept } from "./storage.js";

const TIMEOUT = 15000;
const LONGEST_WAIT = 5000;
const never = new Promise(() => {}); // what a page that is on its way out waits for

export class Refused extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** Whether asking again would get the same answer. */
const isFinal = (error) => error instanceof Refused && error.status < 500 && error.status !== 429;

/** The cookie's comes first, since signing in again in another tab makes the page's stale. */
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? document.querySelector("[name=csrfmiddlewaretoken]").value;
}

export class Conversation {
  #everOpened = false;
  #leaving = false;

  /** A guest has a `course`, and a signed-in owner an `id`. `onTrouble` hears of lost contact. */
  constructor({ course, conversation: id, token }, onTrouble) {
    this.course = course;
    this.owned = Boolean(id);
    this.access = id ? { id, token } : null; // an owner's token is never stored
    this.onTrouble = onTrouble;
    addEventListener("tutorloop:leaving", () => (this.#leaving = true));
  }

  /** Sends whatever is waiting. Returns the transcript, with any `problem` to tell the student. */
  async open() {
    if (!this.owned) this.access = kept.get(`course:${this.course}`);
    if (!this.access) return this.#begin();
    this.#adoptOldReply();
    try {
      if (this.owned && !framed) this.access.token = (await this.#persist(`/${this.access.id}/token`, {})).token;
      const { problem } = await this.#deliver();
      const transcript = await this.#persist(`/${this.access.id}`);
      this.#everOpened = true;
      this.#dropDelivered(transcript.messages);
      return { ...transcript, problem };
    } catch (error) {
      if (error.status === 409) return this.open(); // another tab started over meanwhile
      if (error.status === 401) return this.owned ? this.#shutOut() : this.#beginAgain();
      for (const reply of outbox.waiting()) outbox.handBack(reply, "refused");
      throw error;
    }
  }

  async #begin() {
    for (const reply of outbox.waiting()) outbox.handBack(reply, "ended");
    const begun = await this.#persist("", { course: this.course });
    if (kept.get(`course:${this.course}`)) return this.open(); // another tab was quicker
    this.access = { id: begun.id, token: begun.token };
    kept.set(`course:${this.course}`, this.access);
    return begun;
  }

  /** A guest's token was revoked, or their chat erased. */
  async #beginAgain() {
    if (kept.get(`course:${this.course}`)?.id === this.access.id) this.forget();
    const opened = await this.open();
    return { ...opened, problem: gettext("This is a new chat.") };
  }

  /** The sign-in has ended, or the conversation is no longer open to its owner. */
  #shutOut() {
    const replies = outbox.here();
    if (framed || replies.some(outbox.onlyInMemory)) {
      // Leaving the page would lose them.
      for (const reply of outbox.waiting()) outbox.handBack(reply, "refused");
      const why = framed
        ? gettext("This has been idle too long, or was closed. Open it again in your LMS.")
        : gettext("You were signed out, or this chat is no longer open to you.");
      throw new Refused(401, replies.length ? `${why} ${gettext("Copy your reply before you leave this page.")}` : why);
    }
    // The server knows which, and answers this address with the sign-in page or "not found".
    // reminder.js speaks on both. A page that never opened goes home, so that it can't loop.
    if (replies.length && this.#everOpened) location.reload();
    else location.replace("/");
    return never;
  }

  /**
   * Sends a reply, or a jump to a lesson, after any reply that was already waiting.
   * Returns the `response` if that is all that happened. Otherwise the chat must be opened again.
   */
  async send(turn, timed) {
    try {
      if (turn.lesson && !outbox.waiting().length) return { response: await this.#jump(turn) };
      const reply = !turn.lesson && outbox.add({ ...turn, conversation: this.access.id, timed });
      const { responses, problem } = await this.#deliver();
      return { response: responses.size === 1 && responses.get(reply.key), problem };
    } catch (error) {
      return { problem: [401, 409].includes(error.status) ? "" : error.message };
    }
  }

  /** A jump has nothing of the student's to lose, so it isn't kept, and gives way to a reply. */
  #jump(turn) {
    return this.#retry(() => (outbox.waiting().length ? null : this.#takeTurn(turn)));
  }

  /** Sends every tab's waiting replies, oldest first, and hands back those that are refused. */
  async #deliver() {
    const responses = new Map();
    let problem = "";
    // Each try looks afresh, since another tab may have delivered or discarded the reply.
    const sendOldest = async () => {
      const [reply] = outbox.waiting();
      if (!reply) return;
      if (reply.conversation !== this.access.id) {
        if (this.#replaced()) throw new Refused(409); // it is this tab that is behind
        return outbox.handBack(reply, "ended");
      }
      try {
        responses.set(reply.key, await this.#takeTurn({ turn: reply.turn, text: reply.text }));
        outbox.remove(reply);
      } catch (error) {
        if (!isFinal(error) || error.status === 401) throw error;
        outbox.handBack(reply, error.status === 409 ? "moved on" : "refused");
        if (error.status !== 409) problem = error.message;
      }
    };
    while (outbox.waiting().length) await this.#retry(sendOldest);
    return { responses, problem };
  }

  /** Sending twice is safe: the server replays its response to a turn that it has seen. */
  async #takeTurn(turn) {
    const response = await this.#request(`/${this.access.id}/turns`, turn);
    // Other tabs watch this. A replay must not put it back.
    kept.set(this.#key("turn"), Math.max(response.turn, kept.get(this.#key("turn"))));
    dispatchEvent(new Event("tutorloop:active"));
    return response;
  }

  /** A reply may have got through unacknowledged, and been refused only when it was sent again. */
  #dropDelivered(messages) {
    for (const reply of outbox.returned()) {
      const isIt = ({ role, turn, text }) => role === "student" && turn === reply.turn && text === reply.text;
      if (reply.conversation !== this.access.id || !messages.some(isIt)) continue;
      outbox.remove(reply);
      if (this.draft === reply.text) this.draft = "";
    }
  }

  /** Earlier versions kept one reply for each conversation, under this key. */
  #adoptOldReply() {
    const old = kept.get(this.#key("outbox"));
    if (old?.text) outbox.add({ ...old, conversation: this.access.id });
    kept.remove(this.#key("outbox"));
  }

  preview(text) {
    return this.#request(`/${this.access.id}/preview`, { text });
  }

  news() {
    return this.#request(`/${this.access.id}/news`);
  }

  get draft() {
    return kept.get(this.#key("draft")) ?? "";
  }

  set draft(text) {
    if (this.access) kept.set(this.#key("draft"), text);
  }

  /** Whether another tab has started over or has got past `turn`. */
  movedOn(turn) {
    return this.#replaced() || kept.get(this.#key("turn")) > turn;
  }

  #replaced() {
    const current = !this.owned && kept.get(`course:${this.course}`);
    return Boolean(current) && current.id !== this.access.id;
  }

  forget() {
    for (const name of ["draft", "turn"]) kept.remove(this.#key(name));
    kept.remove(`course:${this.course}`);
  }

  #key(name) {
    // session.js clears whatever is private when the sign-in ends.
    return `${this.owned ? "private:" : ""}${name}:${this.access?.id}`;
  }

  #persist(path, body) {
    return this.#retry(() => this.#request(path, body));
  }

  /** Keeps trying until the server gives an answer, even if that is a refusal. */
  async #retry(attempt) {
    for (let wait = 400; ; wait = Math.min(wait * 2, LONGEST_WAIT)) {
      if (this.#leaving) return never;
      try {
        const response = await attempt();
        this.onTrouble(false);
        return response;
      } catch (error) {
        if (this.#leaving) return never;
        this.onTrouble(!isFinal(error));
        if (isFinal(error)) throw error;
      }
      // At random, so that a class doesn't all return in the same instant.
      await new Promise((resume) => setTimeout(resume, wait * (0.5 + Math.random() / 2)));
    }
  }

  async #request(path, body) {
    const headers = { "Content-Type": "application/json" };
    if (path) headers.Authorization = `Bearer ${this.access.token}`;
    if (this.owned && !framed) headers["X-CSRFToken"] = csrfToken();
    const response = await fetch(`/api/conversations${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: body && JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
      signal: AbortSignal.timeout(TIMEOUT),
    });
    const content = await response.json();
    if (!response.ok) throw new Refused(response.status, content.detail);
    return content;
  }
}
