// The dialogs that revert and save a run, and the message that follows an action.

import { byId, el, tally } from "./elements.js";
import { get, post } from "./server.js";

export function askToRevert(run) {
  byId("revert-title").textContent = `Revert run ${run.id}?`;
  byId("revert-subject").replaceChildren(el("strong", run.title), ...tally(run));
  showForm("revert-dialog", async () => {
    const { id, remarks } = await post(`runs/${run.id}/revert`);
    location.hash = `#run-${id}`;
    return [`Reverted run ${run.id}.`, ...remarks].join(" ");
  });
}

export function askToSave(run, asTest) {
  byId("save-title").textContent = `Save run ${run.id} as a ${asTest ? "test" : "tool"}`;
  byId("save-dialog").classList.toggle("test", asTest);
  const form = showForm("save-dialog", async (fields) => {
    return `Saved ${(await post(`runs/${run.id}/save`, { ...fields, as_test: asTest })).path}`;
  });
  form.elements.description.value = run.title;
  if (asTest) return;
  const place = el("div", "Reading the script…");
  byId("parameters").replaceChildren(place);
  get(`runs/${run.id}/parameters`).then(
    ({ parameters }) => place.replaceWith(parameters.length ? el("ul", parameters.map(parameter)) : el("div", "None.")),
    (error) => place.replaceWith(el("div.problem", error.message)),
  );
}

function parameter({ name, type, required, default: value }) {
  return el("li", el("code", el("b", name), `: ${type}`, !required && ` = ${JSON.stringify(value)}`));
}

/** Opens a dialog, which stays open with the reason if `submit` fails. */
function showForm(id, submit) {
  const dialog = byId(id);
  const [form, problem, button] = ["form", ".problem", ".primary"].map((part) => dialog.querySelector(part));
  form.reset();
  problem.replaceChildren();
  dialog.querySelector(".cancel").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      toast(await submit(Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      problem.replaceChildren(el("span", error.message));
    }
    button.disabled = false;
  };
  dialog.showModal();
  return form;
}

export function toast(text) {
  byId("toast").replaceChildren(el("span", text));
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => byId("toast").replaceChildren(), 2000 + 60 * text.length);
}
