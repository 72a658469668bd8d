// On a shared computer, nothing of one person's may be left for the next.

const { who, idle } = document.body.dataset;
const PREFIX = "tutorloop:private:";
const OWNER = `${PREFIX}owner`;
const ACTIVE = `${PREFIX}active`;
let lastActive = Date.now();

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // storage is blocked, so there is nothing in it
  }
}

function noteActivity() {
  lastActive = Date.now();
  withStorage((storage) => storage.setItem(ACTIVE, lastActive));
}

function signOutIfIdle() {
  const latest = Math.max(lastActive, withStorage((storage) => storage.getItem(ACTIVE)));
  if (Date.now() - latest > idle * 1000) document.getElementById("sign-out")?.submit();
}

withStorage((storage) => {
  if (who && storage.getItem(OWNER) === who) return;
  for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
  if (who) storage.setItem(OWNER, who);
});
if (who) {
  noteActivity();
  addEventListener("tutorloop:active", noteActivity);
  setInterval(signOutIfIdle, Math.min(idle * 100, 15000));
  // Signing out in one tab empties the others.
  addEventListener("storage", () => {
    if (withStorage((storage) => storage.getItem(OWNER)) !== who) location.replace("/");
  });
}
addEventListener("pageshow", (event) => event.persisted && location.reload());
