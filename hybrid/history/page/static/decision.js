// The bar by which a question is answered. Only a deliberate act on the question in view may answer it.

import { el, key } from "./elements.js";

// A question takes no answer until it has been in view this long with no key and no click. So the second half
// of a double click, or the rest of a word, never reaches the next question.
const SETTLE_MS = 700;
// "A" approves only if no other key comes this soon before or after it, since it may be a letter of a word.
const ALONE_MS = 400;

let lastKey = 0;
let timer = 0;
let bar = null;

/** `send` posts an answer. What is typed stays in `question.draft`, so that it is there on coming back. */
export function decisionBar(question, send) {
  const reason = el("input", {
    id: "reason",
    placeholder: "If you refuse, tell the model why",
    "aria-label": "Your reason for refusing",
    "aria-keyshortcuts": "r",
    autocomplete: "off",
    maxlength: 4000,
    value: question.draft,
    oninput: () => (question.draft = reason.value),
  });
  async function answer(given) {
    if (question.ending || question.sending) return;
    question.sending = true;
    await send(given);
    question.sending = false;
  }
  const button = (selector, given, ...label) =>
    el(selector, { type: "button", disabled: true, onclick: (click) => click.detail < 2 && answer(given()) }, label);
  const refusal = () => ({ allowed: false, reason: reason.value });
  reason.onkeydown = (event) => {
    if (event.key === "Enter" && !event.repeat && !event.isComposing) answer(refusal());
  };
  bar = el(
    "div.decision",
    el("strong", { role: "status" }, question.ask),
    reason,
    button("button.danger", refusal, "Refuse", key("r")),
    question.call && button("button", () => ({ allowed: true, for_script: true }), "Approve all its calls in this script"),
    button("button.primary", () => ({ allowed: true }), "Approve", key("a")),
  );
  settle();
  return bar;
}

/** The box for the reason stays, and keeps the focus, so that the rest of a sentence does not become commands. */
export function showEnding(question) {
  bar.classList.add("ended");
  document.querySelector("main .badge.waiting")?.replaceWith(el("span.badge.plain", "no longer waiting"));
  bar.querySelector("strong").replaceChildren(el("span", question.ending));
  setEnabled(false);
}

function setEnabled(enabled) {
  clearTimeout(timer);
  for (const button of bar.querySelectorAll("button")) button.disabled = !enabled;
}

function settle() {
  setEnabled(false);
  if (!bar.matches(".ended") && !document.hidden) timer = setTimeout(setEnabled, SETTLE_MS, true);
}

function onInput(event) {
  const isAlone = event.timeStamp - lastKey > ALONE_MS;
  if (event.key) lastKey = event.timeStamp;
  const approve = bar?.isConnected && bar.querySelector(".primary");
  if (!approve) return;
  if (approve.disabled) return settle();
  clearTimeout(timer);
  const isCommand = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input, dialog"));
  if (event.key?.toLowerCase() === "a" && isCommand && isAlone) timer = setTimeout(() => approve.click(), ALONE_MS);
}

addEventListener("keydown", onInput, true);
addEventListener("pointerdown", onInput, true);
document.addEventListener("visibilitychange", () => bar?.isConnected && settle());
