// Runs the editor: mistakes, the preview, the graph and the forms.

import { byId, element } from "./dom.js";
import { ask, box, cursorLine, goTo, paint, replaceText } from "./sheet.js";

let replies = [];
let seed = 1;
let sections = [];
let [running, wanted] = [false, false];

const words = (id) => id.replaceAll("-", " ");

function fieldsOf(entries) {
  const fields = new FormData();
  for (const [name, value] of entries) fields.append(name, value);
  return fields;
}

/** One request at a time, and then one more if the text has moved on. */
async function refresh() {
  wanted = true;
  if (running) return;
  running = true;
  while (wanted) {
    wanted = false;
    const sent = [["seed", seed], ["start", byId("start")?.value ?? ""], ...replies.map((reply) => ["reply", reply])];
    const result = await ask("preview", fieldsOf(sent)).catch(() => null);
    if (result) show(result);
  }
  running = false;
}

function show({ findings, chat, buttons, sections: outline }) {
  sections = outline;
  const list = findings.map(({ line, message, fix, level }) =>
    element("li", {}, element("button", { type: "button", className: level, onclick: () => goTo(line) }, `${line}: ${message} ${fix}`)),
  );
  byId("findings").replaceChildren(...list);
  paint(new Map(findings.map((finding) => [finding.line, finding])));
  if (!byId("start")) return;
  offer(byId("start"), byId("start").value);
  byId("paused").hidden = Boolean(chat);
  if (!chat) return;
  const said = chat.flatMap(({ reply, why, line, messages }) => [
    ...(reply ? [element("div", { className: "message reply" }, element("div", {}, reply))] : []),
    ...(why ? [element("button", { type: "button", className: "why", onclick: () => line && goTo(line) }, why)] : []),
    // The server builds this HTML from Markdown, with the author's own tags escaped.
    ...messages.map(({ kind, html }) => element("div", { className: `message ${kind}` }, element("div", { innerHTML: html }))),
  ]);
  byId("messages").replaceChildren(...said);
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
  byId("buttons").replaceChildren(...buttons.map((text) => element("button", { type: "button", className: "button small", onclick: () => say(text) }, text)));
}

function offer(select, chosen) {
  const { offers } = select.dataset;
  const first = { starts: gettext("From the beginning"), sections: gettext("Everything else") }[offers];
  const listed = sections.filter(({ asks }) => asks || offers !== "questions");
  const options = [...(first ? [new Option(first, "")] : []), ...listed.map(({ id, kind }) => new Option(`${kind}: ${words(id)}`, id))];
  if (options.map((option) => option.value).join() !== [...select.options].map((option) => option.value).join()) select.replaceChildren(...options);
  if (options.some((option) => option.value === chosen)) select.value = chosen;
}

function say(reply) {
  replies.push(reply);
  refresh();
}

function restart(from = byId("start").value) {
  byId("start").value = from;
  replies = [];
  refresh();
}

async function insert(fields) {
  const before = box.value;
  const { text, line, snippet } = await ask("insert", fields);
  if (box.value !== before) return insert(fields);
  document.querySelector("dialog[open]")?.close();
  if (snippet) {
    const at = box.selectionStart ? (box.value + "\n").indexOf("\n", box.selectionStart) : box.value.length;
    const inList = /^\s*[-*] /.test(box.value.split("\n")[cursorLine() - 1]);
    replaceText(`${box.value.slice(0, at)}${inList ? " " : "\n\n"}${snippet}${box.value.slice(at)}`);
  } else {
    replaceText(text);
    goTo(line);
  }
}

async function showPane(graph) {
  byId("chat-pane").hidden = graph;
  byId("graph-pane").hidden = !graph;
  byId("show-chat").ariaPressed = !graph;
  byId("show-graph").ariaPressed = graph;
  if (graph) byId("graph-pane").innerHTML = (await ask("graph")).html;
}

async function onGraph(event) {
  if (event.type === "keydown" && !(event.target.dataset.section && ["Enter", " "].includes(event.key))) return;
  const { section, line, question, answer } = event.target.closest("[data-section], [data-answer]")?.dataset ?? {};
  if (section) {
    event.preventDefault();
    goTo(Number(line));
    restart(section);
    showPane(false);
  } else if (question) {
    const feedback = gettext("Not quite.");
    try {
      await insert(fieldsOf(Object.entries({ form: "branch", question, answer, feedback })));
      const at = box.value.indexOf(feedback, box.selectionStart);
      box.setSelectionRange(at, at + feedback.length); // ready to be typed over
      showPane(true);
    } catch (error) {
      event.target.replaceWith(element("small", { role: "alert" }, error.message));
    }
  }
}

for (const button of document.querySelectorAll("[data-opens]")) {
  const dialog = byId(`dialog-${button.dataset.opens}`);
  const [form, problem] = [dialog.querySelector("form"), dialog.querySelector(".errorlist")];
  button.onclick = async () => {
    ({ sections } = await ask("preview").catch(() => ({ sections })));
    const here = sections.findLast(({ line, asks, kind }) => line <= cursorLine() && asks && kind !== "help");
    for (const select of form.querySelectorAll("[data-offers]")) offer(select, select.name === "after" ? "" : here?.id);
    problem.hidden = true;
    dialog.showModal();
  };
  dialog.querySelector("[data-closes]").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    try {
      await insert(fieldsOf([...new FormData(form), ["form", form.dataset.form]]));
      form.reset();
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: error.message });
    }
    form.ariaBusy = null;
  };
}

if (byId("start")) {
  byId("start").onchange = byId("again").onclick = () => restart();
  byId("redraw").onclick = () => ++seed && restart();
  byId("show-chat").onclick = () => showPane(false);
  byId("show-graph").onclick = () => showPane(true);
  byId("graph-pane").onclick = byId("graph-pane").onkeydown = onGraph;
  byId("try").onsubmit = (event) => {
    event.preventDefault();
    say(byId("reply").value);
    byId("reply").value = "";
  };
}
box.addEventListener("input", refresh);
refresh();
