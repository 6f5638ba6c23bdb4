// Pictures, and the dialog that enlarges one.

import { byId, card, el } from "./elements.js";
import { get } from "./server.js";

export const toolPicture = (src) => filled(frame("A picture that a tool returned"), src);
export const film = (src) => filled(frame("A film of the game"), src);

const halves = (scene) => frame(`${scene || "The scene"} before and after the run`, "halves");

/**
 * `pictures` is a promise of what the server has drawn. The room is kept from the start, so that little moves
 * when it comes. Changes that name no scene take the pictures that belong to none of the `scenes`.
 */
export function scenePicture(scene, scenes, pictures) {
  const room = halves(scene);
  const missing = (why) => (why && scene === scenes[0] ? [el("p.empty.no-picture", `There is no picture. ${why}`)] : []);
  pictures.then(
    ({ drawn, no_pictures }) => {
      const own = drawn.filter(([name]) => (scene ? name === scene : !name || !scenes.includes(name)));
      room.replaceWith(...(own.length ? own.map(([, src]) => filled(halves(scene), src)) : missing(no_pictures)));
    },
    (error) => room.replaceWith(...missing(error.message)),
  );
  return room;
}

/** The scenes that look different only through a file that they use, such as a material or a shader. */
export function otherPictures(scenes, pictures) {
  const room = el("div", { hidden: true });
  const other = ([name, src]) => card("others", name || "Scene", "uses what changed", filled(halves(name), src));
  const show = ({ drawn }) => room.replaceWith(...drawn.filter(([name]) => !scenes.includes(name)).map(other));
  if (!scenes.includes("")) pictures.then(show, () => room.remove());
  return room;
}

function frame(alt, kind = "") {
  const image = el("img", { alt });
  const onclick = () => image.naturalWidth && enlarge(image, kind === "halves");
  return el(`button.picture.drawing.${kind}`, { onclick, "aria-keyshortcuts": "p" }, image);
}

function filled(button, src) {
  Object.assign(button.firstChild, {
    onload: () => button.classList.remove("drawing"),
    onerror: () => get(src).catch((error) => button.replaceWith(el("p.empty", error.message))),
    src,
  });
  return button;
}

/** Of a picture that has two halves, one is laid over the other. */
function enlarge({ src, alt, naturalWidth, naturalHeight }, hasHalves) {
  const dialog = byId("picture-dialog");
  for (const image of dialog.querySelectorAll("img")) Object.assign(image, { src, alt });
  dialog.classList.toggle("halves", hasHalves);
  dialog.style.setProperty("--shape", naturalWidth / naturalHeight / (hasHalves ? 2 : 1));
  const wipe = byId("wipe");
  wipe.oninput = () => dialog.style.setProperty("--wipe", `${wipe.value}%`);
  wipe.value = 50;
  wipe.oninput();
  dialog.showModal();
}
