// Talks to the server. A reply is kept on this device until the server has acknowledged it.

const TIMEOUT = 15000;
const LONGEST_WAIT = 5000;

// Signing out of an LMS can't clear our storage, so its frame leaves nothing there.
const framed = "framed" in document.body.dataset;
const memory = new Map(); // stands in there, and where the browser blocks storage
export const kept = {
  get(key) {
    if (framed) return memory.get(key) ?? null;
    try {
      return JSON.parse(localStorage.getItem(`tutorloop:${key}`));
    } catch {
      return memory.get(key) ?? null;
    }
  },
  set(key, value) {
    if (framed) return void memory.set(key, value);
    try {
      if (value) localStorage.setItem(`tutorloop:${key}`, JSON.stringify(value));
      else localStorage.removeItem(`tutorloop:${key}`);
    } catch {
      memory.set(key, value);
    }
  },
};

export class Refused extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export class Conversation {
  /** A guest has a `course`, and a signed-in owner an `id`. `onTrouble` hears of lost contact. */
  constructor({ course, conversation: id, token }, onTrouble) {
    this.course = course;
    this.owned = Boolean(id);
    this.access = id ? { id, token } : null; // an owner's token is never stored
    this.onTrouble = onTrouble;
  }

  /** The transcript, and any kept reply that came too late to be used. */
  async open() {
    if (!this.owned) this.access = kept.get(`course:${this.course}`);
    if (!this.access) return this.#begin();
    try {
      if (this.owned && !framed) this.access.token = (await this.#persist(`/${this.access.id}/token`, {})).token;
      const unsent = kept.get(this.#key("outbox"));
      const late = unsent && (await this.send(unsent).then(() => null, (error) => error));
      return { ...(await this.transcript()), late: late ? unsent.text : "" };
    } catch (error) {
      if (error.status !== 401) throw error;
      if (framed) throw new Refused(401, gettext("This has been idle too long. Open it again in your LMS."));
      this.forget();
      if (!this.owned) return this.#begin();
      location.replace("/");
      throw error;
    }
  }

  async #begin() {
    const begun = await this.#persist("", { course: this.course });
    if (kept.get(`course:${this.course}`)) return this.open(); // another tab was quicker
    this.access = { id: begun.id, token: begun.token };
    kept.set(`course:${this.course}`, this.access);
    return begun;
  }

  transcript() {
    return this.#persist(`/${this.access.id}`);
  }

  /** Sending twice is safe: the server replays its response to a turn that it has seen. */
  async send(turn) {
    kept.set(this.#key("outbox"), turn);
    try {
      const response = await this.#persist(`/${this.access.id}/turns`, turn);
      kept.set(this.#key("turn"), response.turn); // other tabs watch this
      dispatchEvent(new Event("tutorloop:active"));
      return response;
    } finally {
      if (kept.get(this.#key("outbox"))?.text === turn.text) kept.set(this.#key("outbox"), null);
    }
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
    const current = !this.owned && kept.get(`course:${this.course}`);
    return (current && current.id !== this.access.id) || kept.get(this.#key("turn")) > turn;
  }

  forget() {
    for (const name of ["outbox", "draft", "turn"]) kept.set(this.#key(name), null);
    kept.set(`course:${this.course}`, null);
  }

  #key(name) {
    // session.js clears whatever is private when the sign-in ends.
    return `${this.owned ? "private:" : ""}${name}:${this.access?.id}`;
  }

  /** Keeps trying until the server gives an answer, even if that is a refusal. */
  async #persist(path, body) {
    for (let wait = 400; ; wait = Math.min(wait * 2, LONGEST_WAIT)) {
      try {
        const response = await this.#request(path, body);
        this.onTrouble(false);
        return response;
      } catch (error) {
        const refused = error instanceof Refused && error.status < 500 && error.status !== 429;
        this.onTrouble(!refused);
        if (refused) throw error;
      }
      // At random, so that a class doesn't all return in the same instant.
      await new Promise((resume) => setTimeout(resume, wait * (0.5 + Math.random() / 2)));
    }
  }

  async #request(path, body) {
    const headers = { "Content-Type": "application/json" };
    if (path) headers.Authorization = `Bearer ${this.access.token}`;
    if (this.owned && !framed) headers["X-CSRFToken"] = document.querySelector("[name=csrfmiddlewaretoken]").value;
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
