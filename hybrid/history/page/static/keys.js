// The keyboard, and the switches of the top bar. The key that approves is in decision.js.

import { byId } from "./elements.js";

const STEPS = { j: 1, k: -1 };
const ARROWS = { ArrowDown: 1, ArrowUp: -1 };

/** `move(step)` goes along the timeline, `openHit()` to the search's first hit, and `refresh()` searches. */
export function listen({ move, openHit, refresh }) {
  const search = byId("search");

  function action({ key, target, repeat }) {
    const isTyping = target.matches("input");
    if (key === "Escape" && (target === search || (!isTyping && search.value))) return clearSearch;
    if (key === "Escape" && isTyping) return () => byId("view").focus();
    if (target === search) return (key === "Enter" || key === "ArrowDown") && openHit;
    if (isTyping) return null;
    const step = STEPS[key.toLowerCase()] ?? (byId("side").contains(target) && ARROWS[key]);
    if (step) return () => move(step);
    const control = !repeat && document.querySelector(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}"]:not([hidden])`);
    return control && !control.closest("[inert]") && (() => (control.matches("input") ? control.focus() : control.click()));
  }

  function clearSearch() {
    search.value = "";
    byId("view").focus();
    refresh();
  }

  search.oninput = refresh;
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const act = !document.querySelector("dialog[open]") && action(event);
    if (!act) return;
    event.preventDefault();
    act();
  });
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.theme = isDark ? "light" : "dark";
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
byId("theme").onclick = switchTheme;
byId("keys").onclick = () => byId("keys-dialog").showModal();
byId("notify").hidden = window.Notification?.permission !== "default";
byId("notify").onclick = () => Notification.requestPermission().then(() => (byId("notify").hidden = true));
