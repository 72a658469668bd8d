// Replies that the server has not acknowledged. Each has a key of its own, so that no tab can
// overwrite another's. One leaves only when it is delivered, or by its student's own act, or when
// another account signs in.
//
// A reply is { key, at, owner, page, conversation, turn, text, timed, returned }. `owner` is the
// account, or null for a guest. `returned` says why it was handed back; until then it is waiting.

import { kept } from "./storage.js";

const PREFIX = "unsent:";
const who = document.body.dataset.who ?? null;

/** Everyone's, oldest first. */
export function all() {
  const replies = kept.keys(PREFIX).map((key) => kept.get(key));
  return replies.filter(Boolean).sort((a, b) => a.at - b.at || a.key.localeCompare(b.key));
}

/** This chat's, leaving out any that is kept for a student who is not signed in. */
export const here = () => all().filter(({ page, owner }) => page === location.pathname && (!owner || owner === who));
export const waiting = () => here().filter((reply) => !reply.returned);
export const returned = () => here().filter((reply) => reply.returned);
export const onlyInMemory = (reply) => kept.onlyInMemory(reply.key);
export const remove = (reply) => kept.remove(reply.key);

export function add(fields) {
  const at = Math.max(Date.now(), ...all().map((reply) => reply.at + 1)); // the clock may be put back
  const key = `${PREFIX}${at}-${Math.random().toString(36).slice(2)}`;
  const reply = { ...fields, key, at, owner: who, page: location.pathname };
  kept.set(key, reply);
  return reply;
}

/** `why` is "moved on", "ended" or "refused". */
export function handBack(reply, why) {
  // Another tab may have dealt with it already.
  if (kept.get(reply.key)) kept.set(reply.key, { ...reply, returned: why });
}
