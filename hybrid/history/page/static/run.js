// One run, or one question: its picture, its changes, its script and its calls.

import { changeCards } from "./changes.js";
import { decisionBar } from "./decision.js";
import { card, clock, code, count, day, duration, el, growingList, key, language, number, slug, status } from "./elements.js";
import { toolPicture } from "./pictures.js";
import { get } from "./server.js";

const CALL_NOTES = { done: "", unknown: "outcome unknown", running: "had started" };

export function runView(run, { revert, save }) {
  const buttons = [
    run.can_test && el("button", { onclick: () => save(true) }, "Save as a test"),
    run.can_save && keyButton("button", "s", "Save as a tool", () => save(false)),
    run.can_revert && keyButton("button", "u", "Revert", revert),
  ];
  return [
    el(
      "article",
      heading(run, el(`span.badge.${slug(status(run))}`, status(run)), buttons),
      notices(run),
      changeCards(run, run.can_draw && get(`runs/${run.id}/pictures`)),
      body(run),
    ),
  ];
}

export function questionView(question, answer) {
  const { call, changes } = question;
  return [
    el(
      "article",
      heading(question, el("span.badge.waiting", "waiting for you")),
      call ? askedCall(question) : question.reason && notice("warning", question.reason),
      question.not_undone.length > 0 &&
        notice("warning", `Refusing cannot undo ${count(question.not_undone.length, "call")}, marked below.`),
      call && (changes.entries.length > 0 || changes.files.length > 0) && el("h2.part", "What the script has changed so far"),
      changeCards(question, Promise.resolve(question)),
      body(question),
    ),
    decisionBar(question, answer),
  ];
}

export function emptyView(title, text) {
  const icon = el("img", { src: "static/icon.svg", alt: "", width: 56, height: 56 });
  return [el("div.welcome", icon, el("h1", title), el("p", text))];
}

const notice = (kind, ...content) => el(`p.notice.${kind}`, ...content);
const link = (id) => el("a", { href: `#run-${id}` }, `run ${id}`);
const pretty = (value) => JSON.stringify(value, null, 2).replace(/\[[-+\d\s.,e]+\]/g, (numbers) =>
  numbers.includes("\n") ? numbers.replace(/\s+/g, "").replaceAll(",", ", ") : numbers);

function keyButton(selector, letter, label, onclick) {
  return el(selector, { type: "button", "aria-keyshortcuts": letter, onclick }, label, key(letter));
}

function heading(run, badge, buttons = []) {
  const facts = [
    run.id && `Run ${run.id}`,
    `${day(run)}, ${clock(run)}`,
    run.client,
    language(run),
    run.seconds != null && duration(run.seconds),
    run.scene && el("span", { title: run.scene }, run.scene.split(/[\\/]/).pop()),
  ];
  const line = el("p.facts", badge, facts.filter(Boolean).map((fact) => el("span", fact)));
  return el("header", el("div", el("h1", run.title), line), el("div.buttons", buttons));
}

function notices(run) {
  const stays = run.not_undone.length;
  const cutOff = "Hybrid was stopped during this run, so its outcome was not recorded. ";
  return [
    run.error && notice(run.status === "refused" ? "warning" : "error", run.error),
    run.status === "running" && run.progress && notice("running", run.progress),
    run.status === "cut off" &&
      notice("warning", cutOff, `${count(run.calls.length, "irreversible call")} had started.`),
    stays > 0 && notice("warning", `${count(stays, "call")} could not be undone, as marked below.`),
    run.rolled_back && !stays && !run.notes.length && notice("plain", "This run was rolled back."),
    run.rolled_back && run.notes.length > 0 && notice("warning", ["This run was rolled back, with these remarks:", ...run.notes].join("\n")),
    run.reverted_by && notice("plain", "These changes were taken back by ", link(run.reverted_by), "."),
    run.reverts && run.ok && notice("plain", "This took back the changes of ", link(run.reverts), "."),
    run.left_out.length > 0 && notice("plain", `There was no room to store: ${run.left_out.join(", ")}.`),
  ];
}

function askedCall({ call, reason }) {
  const rows = Object.entries(call.arguments).map(([name, value]) => [
    el("dt", name),
    el("dd", el("pre", typeof value === "string" ? value : pretty(value))),
  ]);
  const title = ["The script wants to call ", el("code", call.name)];
  const list = rows.length ? el("dl", rows) : el("p.empty", "It has no arguments.");
  return card("asked", title, call.line && `line ${call.line}`, reason && el("p.why", reason), list);
}

function body(run) {
  return [
    run.lines.length > 0 && scriptCard(run),
    run.text && card("result", run.question ? "What the model will read" : "What the model read", "", el("pre", run.text)),
    run.images.length > 0 && card("images", "Pictures from tools", "", el("div.gallery", run.images.map(toolPicture))),
    run.calls.length > 0 && callsCard(run),
  ];
}

function scriptCard(run) {
  const calls = new Map();
  for (const { line } of run.calls) calls.set(line, (calls.get(line) ?? 0) + 1);
  const marked = run.failure?.line ?? run.call?.line;
  const lines = run.lines.map((pieces, index) =>
    el(
      `li.${index + 1 === marked ? (run.failure ? "wrong" : "marked") : ""}`,
      code(pieces),
      calls.has(index + 1) && el("small", count(calls.get(index + 1), "call")),
    ),
  );
  const list = el("ol", lines);
  const scroller = el("div.scroll", { tabindex: 0 }, list);
  if (lines[marked - 1]) requestAnimationFrame(() => (scroller.scrollTop = lines[marked - 1].offsetTop - 80));
  return card("script", "Script", count(lines.length, "line"), scroller);
}

function callsCard(run) {
  const stays = new Set(run.not_undone);
  const notes = (call, index) => [CALL_NOTES[call.status] ?? call.status, stays.has(index) && "not undone"].filter(Boolean);
  // The few calls that matter must not be lost among thousands, so they come first.
  const numbered = run.calls.map((call, index) => ({ ...call, place: index + 1, notes: notes(call, index) }));
  const ordered = [...numbered.filter((call) => call.notes.length), ...numbered.filter((call) => !call.notes.length)];
  const title = run.call ? "Calls so far" : "Calls";
  return card("calls", title, number(run.calls.length), growingList("ul", ordered, callItem, 12));
}

function callItem(call) {
  const summary = el(
    "summary",
    el("span.place", number(call.place)),
    el("code", el("b", call.tool), " ", JSON.stringify(call.arguments).slice(0, 300)),
    call.notes.map((note) => el("span.badge.failed", note)),
    el("small", [call.line && `line ${call.line}`, call.seconds != null && duration(call.seconds)].filter(Boolean).join(" · ")),
  );
  const rows = ["arguments", "result", "error"]
    .filter((name) => name in call)
    .map((name) => [el("dt", name), el("dd", el("pre", name === "error" ? call.error : pretty(call[name])))]);
  return el("li", el("details", summary, el("dl", rows)));
}
