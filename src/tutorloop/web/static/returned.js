// Hands back the replies that the server did not use: in the reply box, or at the end of the chat.

import { byId, element } from "./dom.js";
import * as outbox from "./outbox.js";

export class Returned {
  // It stays in the outbox until it is edited or sent, since another tab may overwrite a draft.
  #inBox = null;
  #listed = "";

  constructor(composer, onChange) {
    Object.assign(this, { composer, onChange });
  }

  /** A lone reply goes in the box, unless that would overwrite a draft. */
  offer() {
    const [reply, ...more] = outbox.returned();
    if (!reply || more.length || ![reply.text, ""].includes(this.composer.text)) return;
    this.composer.text = reply.text;
    this.#inBox = reply;
  }

  onDraft(text) {
    if (!this.#inBox || text === this.#inBox.text) return;
    outbox.remove(this.#inBox);
    this.#inBox = null;
    this.onChange();
  }

  /** Lists those that are not in the box, and returns what the notice should say of them. */
  show() {
    const replies = outbox.returned();
    const listed = replies.filter(({ key }) => key !== this.#inBox?.key);
    const keys = listed.map(({ key }) => key).join();
    if (keys !== this.#listed) {
      this.#listed = keys;
      byId("returned").hidden = !listed.length;
      byId("returned").replaceChildren(...listed.map((reply) => this.#item(reply)));
      byId("returned").scrollIntoView({ block: "end" });
    }
    if (!replies.length) return "";
    if (replies.length > 1) return gettext("Some of your replies weren't used. You can use them again or discard them.");
    const why = {
      "moved on": gettext("The chat had moved on, so your reply wasn't used."),
      ended: gettext("Your earlier chat has ended, so your reply wasn't used."),
      refused: gettext("Your reply wasn't used."),
    }[replies[0].returned];
    return `${why} ${listed.length ? gettext("It's above.") : gettext("It's below.")}`;
  }

  #item(reply) {
    const button = (label, act) => {
      const onclick = () => {
        act();
        byId("reply").focus();
        this.onChange();
      };
      return element("button", { type: "button", onclick }, label);
    };
    const item = byId("returned-reply").content.firstElementChild.cloneNode(true);
    item.querySelector("[data-text]").textContent = reply.text;
    item.querySelector(".buttons").append(
      button(gettext("Put it in the box"), () => this.#reuse(reply)),
      button(gettext("Discard it"), () => outbox.remove(reply)),
    );
    return item;
  }

  /** Swaps it with whatever the box holds, so that neither is lost. */
  #reuse(reply) {
    const draft = this.composer.text;
    if (!this.#inBox && draft.trim() && draft !== reply.text) outbox.add({ text: draft, returned: "refused" });
    this.#inBox = reply;
    this.composer.text = reply.text;
  }
}
