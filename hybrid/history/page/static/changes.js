// A change set: each scene with its picture and its old and new values, each file's diff, and the checks.

import { KINDS, card, code, count, el, growingList, number, sign, tally } from "./elements.js";
import { film, otherPictures, scenePicture } from "./pictures.js";

const LONGEST_OPEN_VALUE = 240;
const MOST_OPEN_VALUES = 6;

/** `pictures` is a promise of what the server has drawn, or null if there is nothing to draw. */
export function changeCards({ changes, verdicts, films }, pictures) {
  const scenes = new Map();
  for (const entry of changes.entries) scenes.get(entry.scene)?.push(entry) ?? scenes.set(entry.scene, [entry]);
  const fileOf = new Map(changes.files.map((file) => [file.path, file]));
  const sceneFile = (name) => !fileOf.get(name)?.is_code && fileOf.get(name);
  const isSettings = ([, entries]) => entries.every(({ type }) => type === "setting");
  const drawn = [...scenes].filter((scene) => !isSettings(scene));
  const names = drawn.map(([name]) => name);
  const settings = [...scenes].filter(isSettings);
  const files = changes.files.filter(({ path }) => !(scenes.has(path) && sceneFile(path)));
  files.sort((a, b) => b.is_code - a.is_code);
  const played = films.filter((_, place) => !verdicts.some((verdict) => verdict.film === place));
  const failed = verdicts.filter(({ passed }) => !passed).length;

  const parts = [
    changes.problems.length > 0 && ["error", count(changes.problems.length, "new problem"), [problemsCard(changes.problems)]],
    drawn.length > 0 && ["plain", count(drawn.length, "scene"), drawn.map(([name, entries]) =>
      sceneCard(name || "Scene", entries, sceneFile(name), pictures && scenePicture(name, names, pictures)))],
    files.length > 0 && ["plain", count(files.length, "file"), files.map(fileCard)],
    settings.length > 0 && ["plain", count(settings.flatMap(([, entries]) => entries).length, "setting"),
      settings.map(([name, entries]) => sceneCard("Settings", entries, sceneFile(name)))],
    verdicts.length > 0 && [failed ? "error" : "done",
      `${count(failed || verdicts.length, "test")} ${failed ? "failed" : "passed"}`, [verdictsCard(verdicts, films)]],
    played.length > 0 && ["plain", count(played.length, "film"), [card("films", "Films", "", el("div.gallery", played.map(film)))]],
  ].filter(Boolean);
  // What lies below the fold must not be approved unnoticed, so the kinds of change are named at the top.
  const contents = parts.map(([tone, words, [first]]) =>
    el(`button.${tone}`, { onclick: () => first.scrollIntoView({ block: "start" }) }, words));
  return [
    parts.length > 1 && el("nav.contents", { "aria-label": "What has changed" }, contents),
    parts.map(([, , cards]) => cards),
    pictures && otherPictures(names, pictures),
  ];
}

function problemsCard(problems) {
  return card("problems.error", "New problems", "", growingList("ul", problems, (text) => el("li", el("code", text)), 8));
}

function sceneCard(title, entries, file, picture) {
  const totals = Object.fromEntries(KINDS.map((kind) => [kind, entries.filter((entry) => entry.kind === kind).length]));
  // One deletion must not be lost among a thousand additions.
  const ordered = [...KINDS].sort((a, b) => totals[a] - totals[b]).flatMap((kind) => entries.filter((entry) => entry.kind === kind));
  return card(
    "changes",
    title,
    tally(totals),
    picture,
    growingList("ul", ordered, entryItem, 12),
    file && folded(["The text of ", file.path], () => diff(file)),
  );
}

function entryItem({ kind, name, type, id, values }) {
  const rows = Object.entries(values).map(([property, [old, now]]) => [
    type !== "setting" && el("dt", property),
    el("dd", kind !== "added" && el("del", value(old)), kind === "changed" && el("span.arrow", "→"), kind !== "removed" && el("ins", value(now))),
  ]);
  const list = rows.length > 0 && el("dl", rows);
  const isFolded = kind !== "changed" && rows.length > MOST_OPEN_VALUES;
  return el(
    `li.${kind}.${type === "setting" ? type : ""}`,
    el("p", sign(kind), el("span", el("b", name), " ", el("small", [type !== "setting" && type, id].filter(Boolean).join(" · ")))),
    isFolded ? folded(count(rows.length, "value"), () => list) : list,
  );
}

function value(data) {
  if (data === null) return el("i", "default");
  const text = typeof data === "string" ? data || '""' : oneLine(data);
  if (text.length <= LONGEST_OPEN_VALUE) return text;
  return folded([text.slice(0, 80), el("i", `… ${count(text.length, "character")}`)], () => text);
}

function oneLine(data) {
  if (Array.isArray(data)) return `[${data.map(oneLine).join(", ")}]`;
  if (data?.constructor !== Object) return JSON.stringify(data);
  return `{${Object.entries(data).map(([name, item]) => `${name}: ${oneLine(item)}`).join(", ")}}`;
}

/** What is inside is built only when it is opened. */
function folded(summary, build) {
  const details = el("details", el("summary", summary));
  details.addEventListener("toggle", () => details.append(el("div", build())), { once: true });
  return details;
}

function fileCard(file) {
  const lines = (kind) => file.rows.filter((row) => row[0] === kind).length;
  const aside = [
    file.kind !== "changed" && el(`span.badge.${file.kind}`, file.kind === "added" ? "new file" : "deleted"),
    tally({ added: lines("added"), removed: lines("removed") }),
  ];
  return card("file", file.path, aside, diff(file));
}

function diff({ rows, note }) {
  if (!rows.length) return el("p.empty", note || "The file is empty.");
  const row = ([kind, old, now, pieces]) =>
    el(`li.${kind}`, el("span.place", old && `${old}`), el("span.place", now && `${now}`), sign(kind), code(pieces));
  return growingList("ol.diff", rows, row, 400);
}

function verdictsCard(verdicts, films) {
  const ordered = [...verdicts].sort((a, b) => a.passed - b.passed);
  const item = ({ name, passed, text, film: place }) =>
    el(
      "li",
      el("div", el("p", el(`span.badge.${passed ? "done" : "failed"}`, passed ? "passed" : "failed"), " ", el("b", name)), text && el("pre", text)),
      place !== null && film(films[place]),
    );
  return card("verdicts", "Play-tests", number(verdicts.length), growingList("ul", ordered, item, 12));
}
