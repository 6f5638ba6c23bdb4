// The list at the side: the questions that wait, and then the runs, newest first.

import { clock, count, day, el, slug, status, tally } from "./elements.js";

export function timeline(state, questions, search, showOlder) {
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
  const what = question.call ? `May it call ${question.call.tool}?` : "Keep these changes?";
  return item(`#question-${question.question}`, "waiting", question, [what]);
}

function runItem(run) {
  const word = status(run);
  const facts = [`#${run.id}`, clock(run)];
  if (word !== "done") facts.push(word);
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
