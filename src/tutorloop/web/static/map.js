// The lesson map and the progress bar.

import { byId, element } from "./dom.js";

const chat = byId("chat");
let lessons = [];

function setOpen(open) {
  if (open === chat.classList.contains("map-open")) return;
  chat.classList.toggle("map-open", open);
  byId("open-map").ariaExpanded = open;
  for (const behind of chat.querySelectorAll(".bar, main")) behind.inert = open;
  (open ? (chat.querySelector("[aria-current]") ?? byId("close-map")) : byId("open-map")).focus();
}

export function buildMap(outline, onJump) {
  lessons = outline.map((lesson, index) => {
    const badge = element("span", { className: "badge", ariaHidden: true });
    const status = element("span", { className: "unseen" });
    const button = element("button", { type: "button" }, badge, lesson.title, status);
    button.onclick = () => {
      setOpen(false);
      onJump(lesson.id);
    };
    return { ...lesson, number: index + 1, button, badge, status };
  });
  byId("lessons").replaceChildren(...lessons.map(({ button }) => element("li", {}, button)));
}

export function showProgress(view) {
  for (const { id, number, button, badge, status } of lessons) {
    const finished = view.finished.includes(id);
    button.classList.toggle("finished", finished);
    button.ariaCurrent = id === view.lesson ? "step" : null;
    badge.textContent = finished ? "✓" : number;
    status.textContent = finished ? ` ${gettext("(finished)")}` : "";
  }
  const current = lessons.find(({ id }) => id === view.lesson);
  byId("lesson-title").textContent = current ? `${current.number}. ${current.title}` : gettext("All done");
  byId("tally").textContent = gettext("{done} of {all} finished").replace("{done}", view.finished.length).replace("{all}", lessons.length);
  byId("progress").value = view.progress;
}

byId("open-map").onclick = () => setOpen(true);
byId("close-map").onclick = byId("shade").onclick = () => setOpen(false);
addEventListener("keydown", (event) => event.key === "Escape" && setOpen(false));
matchMedia("(min-width: 60rem)").addEventListener("change", () => setOpen(false));
