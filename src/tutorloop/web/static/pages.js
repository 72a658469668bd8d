// Small conveniences on the pages outside the chat. Each page works without them.

const REFRESH_EVERY = 15000;

const zones = document.querySelector("[data-guess-zone]");
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones?.querySelector(`[value="${zone}"]`)) zones.value = zone;

document.querySelector("[data-print]")?.addEventListener("click", () => print());

// A second click would make a second class, or cards that undo the first.
for (const form of document.querySelectorAll("form[method=post]")) {
  form.addEventListener("submit", (event) => {
    if (event.defaultPrevented) return; // they thought better of it
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = true;
    setTimeout(() => (form.ariaBusy = null), 20000);
  });
}

if (document.getElementById("live")) {
  setInterval(async () => {
    const live = document.getElementById("live");
    if (document.hidden || live.contains(document.activeElement)) return;
    const response = await fetch(location.href, { headers: { "X-Background": "1" } });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.redirected) location.replace("/");
    else live.replaceWith(page.getElementById("live") ?? live);
  }, REFRESH_EVERY);
}

// In the inbox, a key presses its button: in the group that has the focus, or else the first.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const wanted = `[data-key="${CSS.escape(event.key)}"]`;
  (event.target.closest("[data-group]")?.querySelector(wanted) ?? document.querySelector(wanted))?.click();
});
