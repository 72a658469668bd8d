// Not a module, so that it runs before the first paint and the page never flashes.
window.gettext ??= (text) => text; // a page in English loads no translations
{
  const root = document.documentElement;
  const isDark = () =>
    root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
  const remember = (change) => {
    try {
      change();
    } catch {
      // Storage is blocked, so the choice lasts for this page only.
    }
  };
  remember(() => localStorage.theme && (root.dataset.theme = localStorage.theme));
  addEventListener("DOMContentLoaded", () => {
    const button = document.getElementById("theme");
    if (!button) return;
    button.ariaPressed = isDark();
    button.onclick = () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      button.ariaPressed = isDark();
      remember(() => (localStorage.theme = root.dataset.theme));
    };
  });
}
