// A quiz's time left. The server keeps the real deadline; this only shows it.

import { byId } from "./dom.js";

const SHOWN_UNDER = 3 * 3600; // seconds; a closing date days away is not a countdown
const GRACE = 6; // just over the server's
let ticking;

export function countDown(seconds, { onLastMinute, onZero, onEnd }) {
  const timer = byId("timer");
  clearInterval(ticking);
  timer.hidden = true;
  if (seconds === null) return;
  const end = Date.now() + seconds * 1000;
  let running = true;
  const tick = () => {
    const left = Math.ceil((end - Date.now()) / 1000);
    const shown = Math.max(left, 0);
    timer.hidden = left > SHOWN_UNDER;
    timer.textContent = `${Math.floor(shown / 60)}:${String(shown % 60).padStart(2, "0")}`;
    if (left === 60) onLastMinute();
    if (left <= 0 && running) onZero();
    running = left > 0;
    if (left > -GRACE) return;
    clearInterval(ticking);
    onEnd();
  };
  ticking = setInterval(tick, 1000);
  tick();
}
