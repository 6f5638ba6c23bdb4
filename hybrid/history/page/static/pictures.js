// Pictures, and the dialog that enlarges one.

import { byId, el } from "./elements.js";
import { get } from "./server.js";

export const toolPicture = (src) => filled(frame("A picture that a tool returned"), src);
export const film = (src) => filled(frame("A film of the game"), src);

/**
 * `pictures` is a promise of what the server has drawn. The room is kept from the start, so that what is below
 * does not move. A picture that is of none of the listed `scenes` stands with the first.
 */
export function scenePicture(scene, scenes, pictures) {
  const halves = () => frame(`${scene || "The scene"} before and after the run`, "halves");
  const room = halves();
  const isFirst = scene === scenes[0];
  const missing = (why) => (why && isFirst ? [el("p.empty.no-picture", `There is no picture. ${why}`)] : []);
  pictures.then(
    ({ drawn, no_pictures }) => {
      const own = drawn.filter(([name]) => name === scene || (isFirst && !scenes.includes(name)));
      room.replaceWith(...(own.length ? own.map(([, src]) => filled(halves(), src)) : missing(no_pictures)));
    },
    (error) => room.replaceWith(...missing(error.message)),
  );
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
