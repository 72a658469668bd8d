// The editor's text: marking its lines, and saving it without losing anyone's work.

import { byId, element } from "./dom.js";

export const box = byId("text");
const SAVE_AFTER = 700;
const RETRY_AFTER = 5000;

let stamp = byId("editor").dataset.stamp; // of the text as the server has it
let saved = box.value;
let saving = Promise.resolve();
let timer;
let notes = new Map(); // by line

export async function ask(action, fields = new FormData(), text = box.value) {
  fields.set("text", text);
  fields.set("csrfmiddlewaretoken", document.querySelector("[name=csrfmiddlewaretoken]").value);
  const response = await fetch(`${location.pathname}/${action}`, { method: "POST", body: fields, redirect: "error" });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.detail), body);
  return body;
}

export function paint(marked = notes) {
  notes = marked;
  const blocks = [];
  box.value.split("\n").forEach((line, at) => {
    const note = notes.get(at + 1);
    if (note || !blocks.length || blocks.at(-1).note) blocks.push({ note, lines: [] });
    blocks.at(-1).lines.push(line);
  });
  const draw = ({ note, lines }) => {
    const block = element("div", { className: note?.level ?? "" }, `${lines.join("\n")}\n`);
    if (note?.message) block.dataset.message = note.message;
    return block;
  };
  byId("marks").replaceChildren(...blocks.map(draw));
}

export const cursorLine = () => box.value.slice(0, box.selectionStart).split("\n").length;

export function goTo(line, focus = true) {
  const start = box.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  box.setSelectionRange(start, start);
  if (focus) box.focus({ preventScroll: true });
  const others = [...notes].filter(([, note]) => note.level !== "here");
  paint(new Map([...others, [line, { level: "here" }]]));
  byId("sheet").scrollTop += byId("marks").querySelector(".here")?.getBoundingClientRect().top - byId("sheet").getBoundingClientRect().top - 80;
}

/** As if typed, so that Undo takes it back. */
export function replaceText(text) {
  const old = box.value;
  let [start, end] = [0, 0];
  while (start < old.length && old[start] === text[start]) start++;
  while (end < Math.min(old.length, text.length) - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, old.length - end);
  document.execCommand("insertText", false, text.slice(start, text.length - end));
  if (box.value !== text) box.value = text;
  box.dispatchEvent(new Event("input"));
}

async function send() {
  const text = box.value;
  if (text === saved || !byId("clash").hidden) return;
  const fields = new FormData();
  fields.set("stamp", stamp);
  try {
    ({ stamp } = await ask("save", fields, text));
    saved = text;
    if (box.value === text) byId("saved").textContent = gettext("Draft saved");
  } catch (error) {
    byId("saved").textContent = error.detail ? gettext("Not saved") : gettext("Not saved. Keep this page open, and sign in again in another tab if need be.");
    if ("theirs" in error) showClash(error);
    else if (error.detail) byId("saved").append(`: ${error.detail}`);
    else timer = setTimeout(save, RETRY_AFTER);
  }
}

const save = () => (saving = saving.then(send));

function showClash(clash) {
  byId("clash").hidden = false;
  byId("clash-detail").textContent = clash.detail;
  byId("theirs").textContent = clash.theirs;
  const settle = (text) => {
    byId("clash").hidden = true;
    [stamp, saved] = [clash.stamp, clash.theirs];
    replaceText(text);
  };
  byId("take-theirs").onclick = () => settle(clash.theirs);
  byId("keep-mine").onclick = () => settle(box.value);
}

box.addEventListener("input", () => {
  paint();
  byId("saved").textContent = box.value === saved ? gettext("Draft saved") : gettext("Saving…");
  clearTimeout(timer);
  timer = setTimeout(save, SAVE_AFTER);
});
addEventListener("beforeunload", (event) => box.value !== saved && event.preventDefault());
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || box.value === saved) return;
  event.preventDefault();
  await save();
  if (box.value === saved) location.assign(link.href);
});
paint();
