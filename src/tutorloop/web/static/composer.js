// The reply box, with its buttons, maths keypad and preview.

import { byId, element } from "./dom.js";

const box = byId("reply");
const keypad = byId("keypad");
const previewLine = byId("preview");
const touch = matchMedia("(pointer: coarse)");
const PREVIEW_DELAY = 250;

// A label, then what it types if that differs, then its name if the label can't be read out.
// prettier-ignore
const KEYS = [
  ["7"], ["8"], ["9"], ["/", "/", gettext("divided by")], ["x"], ["n"], ["(", "(", gettext("open bracket")], [")", ")", gettext("close bracket")],
  ["4"], ["5"], ["6"], ["×", "×", gettext("times")], ["y"], ["a"], ["xⁿ", "^", gettext("to the power of")], ["√", "√(", gettext("square root")],
  ["1"], ["2"], ["3"], ["−", "-", gettext("minus")], ["<", " < ", gettext("less than")], [">", " > ", gettext("greater than")], ["≤", " ≤ ", gettext("at most")], ["≥", " ≥ ", gettext("at least")],
  ["0"], [".", ".", gettext("point")], [",", ", ", gettext("comma")], ["+", "+", gettext("plus")], ["=", " = ", gettext("equals")], ["±", "±", gettext("plus or minus")], ["π", "π", gettext("pi")], ["⌫", "", gettext("delete")],
  ["␣", " ", gettext("space")], ["%", "%", gettext("percent")], ["|", "|", gettext("absolute value")], ["∞", "∞", gettext("infinity")], ["[", "[", gettext("open square bracket")], ["]", "]", gettext("close square bracket")], ["aₙ", "_", gettext("subscript")], ["↵", "\n", gettext("new line")],
];

export class Composer {
  #wants = "nothing";
  #timer;
  #draft = "";

  constructor({ onSend, onDraft, preview }) {
    Object.assign(this, { onSend, onDraft, preview });
    byId("composer").onsubmit = (event) => {
      event.preventDefault();
      if (box.value.trim()) this.onSend(box.value.trim(), true);
    };
    box.oninput = () => this.#changed();
    box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!box.value.trim() && this.#wants === "ready" && !event.repeat) {
        byId("answers").firstChild?.click();
      } else byId("composer").requestSubmit();
    };
    byId("open-keypad").onclick = () => this.#showKeypad(keypad.hidden);
    keypad.append(...KEYS.map((key) => this.#key(...key)));
  }

  get text() {
    return box.value;
  }

  set text(text) {
    box.value = text;
    this.#changed();
  }

  /** Offer the buttons for a view, or none while the tutor is talking. */
  offer(view) {
    const onButton = document.activeElement?.closest(".buttons");
    this.#wants = view?.wants ?? "nothing";
    // The second half of a double click would land on the next question's button.
    const onclick = (event) => event.detail < 2 && this.onSend(event.target.textContent);
    const send = (text) => element("button", { type: "button", onclick }, text);
    const gather = { several: (text) => this.#tick(text), sequence: (text) => this.#add(text) }[view?.wants];
    const answers = (view?.answers ?? []).map(gather ?? send);
    if (view?.wants === "ready") answers[0].className = "primary";
    if (gather) answers.push(element("button", { className: "primary" }, gettext("Send these")));
    byId("answers").replaceChildren(...answers);
    byId("requests").replaceChildren(...(view?.requests ?? []).map(send));
    // The focus must not vanish with its button, but a phone's keyboard must not spring up.
    if (onButton) (touch.matches ? byId("scroller") : box).focus({ preventScroll: true });
    if (view && view.wants !== "typing") this.#showKeypad(false, false);
    this.#changed();
  }

  #tick(text) {
    const button = element("button", { type: "button", ariaPressed: "false" }, text);
    button.onclick = () => {
      button.ariaPressed = button.ariaPressed !== "true";
      const ticked = byId("answers").querySelectorAll("[aria-pressed=true]");
      this.text = [...ticked].map((other) => other.textContent.slice(0, 2)).join(", ");
    };
    return button;
  }

  #add(text) {
    const onclick = () => (this.text = [this.text.trim(), text.slice(0, 2)].filter(Boolean).join(", "));
    return element("button", { type: "button", onclick }, text);
  }

  #key(label, typed = label, name = label) {
    const press = () => {
      const { selectionStart: start, selectionEnd: end } = box;
      box.setRangeText(typed, !typed && start === end ? Math.max(start - 1, 0) : start, end, "end");
      this.#changed();
    };
    const keepFocus = (event) => event.preventDefault();
    return element("button", { type: "button", ariaLabel: name, onclick: press, onmousedown: keepFocus }, label);
  }

  #showKeypad(shown, focus = true) {
    keypad.hidden = !shown;
    byId("open-keypad").ariaExpanded = shown;
    box.inputMode = shown ? "none" : "text"; // it stands in for the phone's keyboard
    if (focus) {
      box.blur();
      box.focus();
    }
  }

  #changed() {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
    // Only on a real change, or a tab with an empty box would erase another's draft.
    if (box.value !== this.#draft) this.onDraft((this.#draft = box.value));
    clearTimeout(this.#timer);
    // A plain number or a plain word needs no preview.
    if (this.#wants !== "typing" || /^\s*(-?\d*\.?\d*|[\p{L}' ?]*)\s*$/u.test(box.value)) {
      previewLine.hidden = true;
    } else this.#timer = setTimeout(() => this.#showPreview(box.value), PREVIEW_DELAY);
  }

  async #showPreview(text) {
    const { readings = [], problem = "" } = await this.preview(text).catch(() => ({}));
    if (text !== box.value) return;
    previewLine.hidden = !readings.length && !problem;
    if (readings.length) previewLine.innerHTML = `${gettext("I read this as")} ${readings.join(` ${gettext("or as the list")} `)}`;
    else previewLine.textContent = `${gettext("Not readable yet:")} ${problem}.`;
  }
}
