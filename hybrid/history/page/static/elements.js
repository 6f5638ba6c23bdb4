// Builds elements and words. Text enters the page only through `el`, as text nodes, so it is never markup.

// Characters that are invisible, or that reorder their neighbours, could disguise what a script does.
const HIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff]/g;
const LANGUAGES = { python: "Python", csharp: "C#", json: "Direct call", revert: "Revert" };
const SIGNS = { added: "+", changed: "~", removed: "−" };

export const KINDS = Object.keys(SIGNS);
export const byId = (id) => document.getElementById(id);

/** `el("p.note", {title: "x"}, "text", child)`. The attributes are optional, and falsy children are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(Boolean)) {
    element.append(child instanceof Node ? child : String(child).replace(HIDDEN, spelt));
  }
  return element;
}

const spelt = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const key = (letter) => el("kbd", { "aria-hidden": "true" }, letter.toUpperCase());
export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const language = (run) => LANGUAGES[run.language] ?? run.language;
export const status = (run) => (run.reverted_by ? "reverted" : run.status);
export const slug = (words) => words.replace(" ", "-");
export const clock = (run) => new Date(run.started * 1000).toLocaleTimeString([], { timeStyle: "short" });

export function duration(seconds) {
  if (seconds >= 1) return `${seconds.toFixed(1)} s`;
  return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
}

export function day(run) {
  const date = new Date(run.started * 1000);
  const midnight = (moment) => new Date(moment).setHours(0, 0, 0, 0);
  const ago = Math.round((midnight(Date.now()) - midnight(date)) / 86400e3);
  return ["Today", "Yesterday"][ago] ?? date.toLocaleDateString([], { dateStyle: "medium" });
}

/** The small "+12 ~3 −1" of a run. */
export function tally(run) {
  return KINDS.filter((kind) => run[kind]).map((kind) =>
    el(`span.tally.${kind}`, { title: `${number(run[kind])} ${kind}` }, SIGNS[kind] + number(run[kind])),
  );
}

export const sign = (kind) => el("span.sign", { role: "img", "aria-label": kind }, SIGNS[kind]);
export const code = (pieces) => el("code", pieces.map(([kind, text]) => (kind ? el(`span.${kind}`, text) : text)));

export function card(name, title, aside, ...content) {
  return el(`section.card.${name}`, el("h2", el("span", title), el("small", aside)), ...content);
}

/** A list that shows `step` items at first, and more on request, since a run can have thousands. */
export function growingList(selector, items, draw, step) {
  const list = el(selector);
  const more = el("button.quiet.more", { onclick: () => grow(10 * step) });
  function grow(by) {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + by).map((item, index) => draw(item, shown + index)));
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
    more.hidden = list.children.length === items.length;
  }
  grow(step);
  return [list, more];
}
