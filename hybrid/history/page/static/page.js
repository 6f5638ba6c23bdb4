// Keeps the page up to date, and decides what is in view. It never moves under a reader: see `isUnread`.

import { showEnding } from "./decision.js";
import { askToRevert, askToSave, toast } from "./dialogs.js";
import { byId, count, el, key } from "./elements.js";
import { listen } from "./keys.js";
import { emptyView, questionView, runView } from "./run.js";
import { STOPPED, get, post } from "./server.js";
import { drawTimeline, items } from "./timeline.js";

const MORE_RUNS = 100;

let state = { runs: [], questions: [], version: "" };
const questions = new Map(); // those that wait, and the one in view even after it has its `ending`
let limit = 50;
let polling = new AbortController();
let refreshed = []; // to be called after the next update
let shown = {}; // what the view holds, so that it is drawn again only if that changes
let hasJustAnswered = false; // and has not touched the page since

async function follow() {
  for (;;) {
    const { signal } = (polling = new AbortController());
    try {
      const query = new URLSearchParams({ limit, search: byId("search").value, known: state.version });
      await update(await get(`state?${query}`, { signal }));
      setConnected(true);
      if (!signal.aborted) refreshed.splice(0).forEach((resolve) => resolve());
      else state.version = "";
    } catch {
      if (signal.aborted) continue;
      setConnected(false);
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

/** Asks for the timeline anew, and resolves once that is drawn. */
function refresh() {
  state.version = "";
  polling.abort();
  return new Promise((resolve) => refreshed.push(resolve));
}

function setConnected(connected) {
  document.body.classList.toggle("offline", !connected);
  const text = connected ? "Live" : STOPPED;
  if (byId("connection").textContent !== text) byId("connection").textContent = text;
  if (connected) return;
  state.version = "";
  for (const question of waiting()) {
    end(question, question.own ? "This question was withdrawn: Hybrid has stopped." : `This page cannot answer. ${STOPPED}`);
    question.isLost = true;
  }
  draw();
}

async function update(next) {
  const load = async (id) => ({ ...(await get(`questions/${id}`)), question: id });
  const isNew = (id) => !questions.has(id) || questions.get(id).isLost;
  const fresh = (await Promise.allSettled(next.questions.filter(isNew).map(load))).flatMap(({ value }) => value ?? []);
  for (const question of fresh) questions.set(question.question, { ...question, draft: questions.get(question.question)?.draft });
  for (const question of waiting()) {
    if (next.questions.includes(question.question) || question.sending) continue;
    end(question, (await get(`questions/${question.question}/ending`)).text);
  }
  state = next;

  const [kind, id] = selection();
  const ofRunInView = kind === "run" && !isBusy() && fresh.find((question) => `${question.id}` === id);
  if (ofRunInView) select(`#question-${ofRunInView.question}`);
  else if (!kind || (fresh.length && isUnread())) select(firstItem());
  if (fresh.length) announce(fresh[0]);
  draw();
}

const waiting = () => [...questions.values()].filter((question) => !question.ending);
const selection = () => location.hash.match(/^#(run|question)-(\w+)$/)?.slice(1) ?? [];
const select = (hash) => history.replaceState(null, "", hash || location.pathname);
const isBusy = () => document.activeElement.matches("input") || document.querySelector("dialog[open]");

/** Whether nobody is reading what is in view, so that a new question may take its place. */
function isUnread() {
  const question = questions.get(selection()[1]);
  if (question && (!question.ending || (question.draft && !hasJustAnswered))) return false;
  return hasJustAnswered || (document.hidden && !isBusy());
}

function firstItem() {
  const [question] = waiting();
  return question ? `#question-${question.question}` : state.runs[0] && `#run-${state.runs[0].id}`;
}

function end(question, ending) {
  question.ending = ending;
  if (shown.question === question) showEnding(question);
}

async function answer(question, given) {
  try {
    await post(`questions/${question.question}/answer`, given);
  } catch (error) {
    toast(error.message);
    return void refresh();
  }
  end(question, given.allowed ? "You approved this." : "You refused this.");
  toast(given.allowed ? "Approved." : "Refused.");
  if (shown.question === question) {
    hasJustAnswered = true;
    if (waiting().length) select(firstItem());
    else if (question.id) select(`#run-${question.id}`);
  }
  draw();
}

function announce(question) {
  if (!document.hidden || window.Notification?.permission !== "granted") return;
  new Notification("A script is waiting for you", { body: question.title }).onclick = () => {
    window.focus();
    location.hash = `#question-${question.question}`;
  };
}

function draw() {
  const [, id] = selection();
  for (const [other, { ending }] of questions) if (ending && other !== id) questions.delete(other);
  const all = waiting();
  document.title = `${all.length ? `(${all.length}) Waiting for you · ` : ""}${state.name} · Hybrid`;
  byId("icon").href = `static/icon${all.length ? "-waiting" : ""}.svg`;
  byId("name").textContent = state.name;

  const unseen = all.filter(({ question }) => question !== id);
  const words = `${count(unseen.length, all.length > unseen.length ? "more question" : "question")} waiting`;
  byId("next").hidden = !unseen.length;
  byId("next").replaceChildren(el("span", words), key("n"));
  byId("next").onclick = () => (location.hash = `#question-${unseen[0].question}`);

  drawTimeline(state, all, byId("search").value, showOlder);
  drawView();
}

function showOlder() {
  limit += MORE_RUNS;
  return refresh();
}

async function drawView() {
  const [kind, id] = selection();
  const question = questions.get(id);
  const listed = kind === "run" && state.runs.find((run) => `${run.id}` === id);
  const version = listed ? JSON.stringify([listed.status, listed.reverted_by, listed.progress]) : shown.version;
  const isSame = shown.hash === location.hash;
  if (isSame && shown.question === question && shown.version === version) return;
  const wanted = (shown = { hash: location.hash, question, version });
  let content;
  if (question) {
    content = questionView(question, (given) => answer(question, given));
  } else if (kind === "run") {
    if (!isSame) byId("view").inert = true; // the buttons of what is leaving must not act for what is coming
    content = await get(`runs/${id}`).then(
      (run) => runView(run, { revert: () => askToRevert(run), save: (asTest) => askToSave(run, asTest) }),
      (error) => emptyView("This run cannot be shown", error.message),
    );
  } else if (kind) {
    content = emptyView("This question is no longer waiting", "Its run is in the list.");
  } else {
    content = emptyView("Nothing to show yet", "Scripts appear here as they run, with what they changed.");
  }
  if (wanted !== shown) return;
  const top = isSame ? byId("view").scrollTop : 0;
  byId("view").inert = false;
  byId("view").replaceChildren(...content);
  byId("view").scrollTop = top;
}

function open(item) {
  if (!item) return;
  item.focus();
  select(item.hash);
  draw();
}

async function move(step) {
  const next = () => items()[items().findIndex((item) => item.hash === location.hash) + step];
  if (!next() && step > 0 && state.more) await showOlder();
  open(next());
}

async function openHit() {
  await refresh();
  open(items().find((item) => item.hash.startsWith("#run")));
}

for (const type of ["keydown", "pointerdown", "wheel"]) {
  addEventListener(type, () => (hasJustAnswered = false), { capture: true, passive: true });
}
addEventListener("hashchange", draw);
listen({ move, openHit, refresh });
follow();
