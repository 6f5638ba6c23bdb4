// The list at the side: the questions that wait, and then the runs, newest first.

import { byId, clock, count, day, el, slug, status, tally } from "./elements.js";

export const items = () => [...byId("timeline").querySelectorAll("a")];

/** Keeps the focus, and keeps a list that has been scrolled from moving when runs arrive above. */
export function drawTimeline(state, questions, search, showOlder) {
  const list = byId("timeline");
  const find = (hash) => items().find((item) => item.hash === hash);
  const focused = list.contains(document.activeElement) && document.activeElement;
  const anchor = list.scrollTop > 0 && items().find((item) => item.offsetTop >= list.scrollTop);
  const offset = anchor && anchor.offsetTop - list.scrollTop;
  const runs = state.runs.filter((run) => !questions.some((question) => question.id === run.id));
  list.replaceChildren(...timeline({ ...state, runs }, questions, search, showOlder));

  const current = find(location.hash);
  const stop = current ?? items()[0];
  for (const item of items()) item.tabIndex = item === stop ? 0 : -1;
  current?.setAttribute("aria-current", "true");
  if (focused) (find(focused.hash) ?? current)?.focus({ preventScroll: true });
  if (anchor && find(anchor.hash)) list.scrollTop = find(anchor.hash).offsetTop - offset;
}

function timeline(state, questions, search, showOlder) {
  const items = [];
  if (questions.length) items.push(el("h2.waiting", "Waiting for you"), ...questions.map(questionItem));
  state.runs.forEach((run, index) => {
    if (!index || day(run) !== day(state.runs[index - 1])) items.push(el("h2", day(run)));
    items.push(runItem(run));
  });
  if (state.more) items.push(el("button.quiet.more", { onclick: showOlder }, "Show older runs"));
  if (state.problem) items.push(el("p.empty", state.problem));
  else if (search && !state.runs.length) items.push(el("p.empty", "No run matches."));
  return items;
}

function questionItem(question) {
  return item(`#question-${question.question}`, "waiting", question, [question.ask]);
}

function runItem(run) {
  const word = status(run);
  const facts = [`#${run.id}`, clock(run)];
  if (word !== "done") facts.push((word === "running" && run.progress) || word);
  else if (run.call_count) facts.push(count(run.call_count, "call"));
  return item(`#run-${run.id}`, slug(word), run, facts);
}

function item(href, kind, run, facts) {
  return el(
    `a.item.${kind}`,
    { href },
    el("span.dot"),
    el("span.title", run.title),
    el("span.facts", el("span", facts.join(" · ")), tally(run)),
  );
}
