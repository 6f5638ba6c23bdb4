// Keeps the page up to date, and handles the buttons and the keys.

import { showEnding } from "./decision.js";
import { byId } from "./elements.js";
import { emptyView, questionView, runView } from "./run.js";
import { timeline } from "./timeline.js";

let state = { runs: [], questions: [], version: "" };
let questions = new Map();
let limit = 50;
let polling = new AbortController();
let shown = ""; // identifies what the view holds, so that it is redrawn only if that changes

async function request(path, options = {}) {
  const reply = await fetch(path, options);
  const data = await reply.json().catch(() => ({ error: "This link is no longer valid." }));
  if (!reply.ok) throw new Error(data.error);
  return data;
}

const post = (path, data = {}) => request(path, { method: "POST", body: JSON.stringify(data) });

async function follow() {
  for (;;) {
    polling = new AbortController();
    try {
      const query = new URLSearchParams({ limit, search: byId("search").value, known: state.version });
      await update(await request(`state?${query}`, { signal: polling.signal }));
      setConnected(true);
    } catch {
      if (polling.signal.aborted) continue;
      setConnected(false);
      state.version = "";
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

function setConnected(connected) {
  document.body.classList.toggle("offline", !connected);
  const text = connected ? "Live" : "Hybrid has stopped. Run `hybrid review` for a new link.";
  if (byId("connection").textContent !== text) byId("connection").textContent = text;
}

async function update(next) {
  const before = questions;
  const load = async (id) => before.get(id) ?? { ...(await request(`questions/${id}`)), question: id };
  const loaded = await Promise.allSettled(next.questions.map(load));
  questions = new Map(loaded.filter(({ value }) => value).map(({ value }) => [value.question, value]));
  const wasAtNewest = location.hash === `#run-${state.runs[0]?.id}`;
  state = next;

  const fresh = [...questions.values()].find(({ question }) => !before.has(question));
  const [kind, id] = selection();
  const gone = kind === "question" && !questions.has(id) && before.get(id);
  if (gone && !gone.sending && !gone.answered) showEnding(Object.assign(gone, { ending: "This question was withdrawn." }));
  else if (gone) select(firstItem(gone.id));
  else if (kind !== "question" && !isBusy() && (fresh || wasAtNewest || !kind)) select(firstItem());
  if (fresh) announce(fresh);
  draw();
}

const selection = () => location.hash.match(/^#(run|question)-(\w+)$/)?.slice(1) ?? [];
const select = (hash) => history.replaceState(null, "", hash || location.pathname);
const isTyping = () => document.activeElement.matches("input");
const isBusy = () => isTyping() || document.querySelector("dialog[open]");

function firstItem(run = 0) {
  const [question] = questions.keys();
  const id = run || state.runs[0]?.id;
  return question ? `#question-${question}` : id && `#run-${id}`;
}

function announce(question) {
  if (document.hidden && window.Notification?.permission === "granted") {
    new Notification("A script is waiting for you", { body: question.title }).onclick = () => window.focus();
  }
}

function draw() {
  document.title = `${questions.size ? `(${questions.size}) Waiting for you · ` : ""}${state.name} · Hybrid`;
  byId("icon").href = `static/icon${questions.size ? "-waiting" : ""}.svg`;
  byId("name").textContent = state.name;

  const waiting = [...questions.values()];
  const runs = state.runs.filter((run) => !waiting.some((question) => question.id === run.id));
  const hadFocus = byId("timeline").contains(document.activeElement);
  byId("timeline").replaceChildren(...timeline({ ...state, runs }, waiting, byId("search").value, showOlder));
  const current = items().find((item) => item.hash === location.hash);
  for (const item of items()) item.tabIndex = item === (current ?? items()[0]) ? 0 : -1;
  current?.setAttribute("aria-current", "true");
  if (hadFocus) current?.focus({ preventScroll: true });
  drawView();
}

const items = () => [...byId("timeline").querySelectorAll("a")];

function showOlder() {
  limit += 100;
  polling.abort();
}

async function drawView() {
  const [kind, id] = selection();
  const listed = state.runs.find((run) => `${run.id}` === id);
  const wanted = JSON.stringify([kind, id, listed?.status, listed?.reverted_by]);
  if (wanted === shown) return;
  shown = wanted;
  let content;
  if (questions.has(id)) {
    content = questionView(questions.get(id), answerer(id));
  } else if (kind === "run") {
    content = await request(`runs/${id}`).then(
      (run) => runView(run, { revert: () => askToRevert(run), save: () => askToSave(run) }),
      (error) => emptyView("This run cannot be shown", error.message),
    );
  } else {
    content = emptyView("Nothing to show yet", "Scripts appear here as they run, with what they changed.");
  }
  if (wanted !== shown) return;
  byId("view").replaceChildren(...content);
  byId("view").scrollTop = 0;
}

const answerer = (id) => (answer) =>
  post(`questions/${id}/answer`, answer).then(
    () => {
      if (questions.has(id)) questions.get(id).answered = true;
      toast(answer.allowed ? "Approved." : "Refused.");
    },
    (error) => toast(error.message),
  );

function askToRevert(run) {
  byId("revert-title").textContent = `Revert run ${run.id}?`;
  showForm("revert-dialog", async () => {
    const { id, remarks } = await post(`runs/${run.id}/revert`);
    location.hash = `#run-${id}`;
    return [`Reverted run ${run.id}.`, ...remarks].join(" ");
  });
}

function askToSave(run) {
  const form = showForm("save-dialog", async (fields) => {
    return `Saved ${(await post(`runs/${run.id}/save`, fields)).path}`;
  });
  form.elements.description.value = run.title;
}

/** Opens a dialog, which stays open with the reason if `submit` fails. */
function showForm(id, submit) {
  const dialog = byId(id);
  const [form, problem, button] = ["form", ".problem", ".primary"].map((part) => dialog.querySelector(part));
  form.reset();
  problem.textContent = "";
  dialog.querySelector(".cancel").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      toast(await submit(Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
    button.disabled = false;
  };
  dialog.showModal();
  return form;
}

function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (byId("toast").textContent = ""), 2000 + 60 * text.length);
}

function move(step) {
  const next = items()[items().findIndex((item) => item.hash === location.hash) + step];
  if (!next) return;
  next.focus();
  select(next.hash);
  draw();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (isTyping() && event.key === "Escape") return byId("view").focus();
  const arrows = byId("side").contains(event.target) ? { ArrowDown: 1, ArrowUp: -1 } : {};
  const step = arrows[event.key] ?? (isTyping() ? 0 : { j: 1, k: -1 }[event.key.toLowerCase()]);
  const target = !isTyping() && !event.repeat &&
    document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (step) move(step);
  else if (target) target.matches("input") ? target.focus() : target.click();
  else return;
  event.preventDefault();
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.theme = isDark ? "light" : "dark";
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
byId("theme").onclick = switchTheme;
byId("keys").onclick = () => byId("keys-dialog").showModal();
byId("search").oninput = () => polling.abort();
byId("notify").hidden = window.Notification?.permission !== "default";
byId("notify").onclick = () => Notification.requestPermission().then(() => (byId("notify").hidden = true));
addEventListener("hashchange", draw);
addEventListener("keydown", onKey);
follow();
