// Pictures, and the dialog that enlarges one.

import { byId, el } from "./elements.js";

export const beforeAndAfter = (src) => picture(src, "The scene before and after the run", true);
export const toolPicture = (src) => picture(src, "A picture that a tool returned", false);

function picture(src, alt, isComparison) {
  const image = el("img", {
    src,
    alt,
    onload: () => frame.classList.remove("drawing"),
    onerror: async () => {
      const { error } = await fetch(src).then((reply) => reply.json()).catch(() => ({}));
      frame.replaceWith(el("p.notice.plain", error ?? "The picture cannot be shown."));
    },
  });
  const onclick = () => image.naturalWidth && enlarge(image, isComparison);
  const frame = el("button.picture.drawing", { onclick, "aria-keyshortcuts": "p" }, image);
  return frame;
}

/** A comparison that is over twice as wide as high has two halves, and one is laid over the other. */
function enlarge({ src, alt, naturalWidth, naturalHeight }, isComparison) {
  const dialog = byId("picture-dialog");
  const hasHalves = isComparison && naturalWidth > 2 * naturalHeight;
  for (const image of dialog.querySelectorAll("img")) Object.assign(image, { src, alt });
  dialog.classList.toggle("halves", hasHalves);
  dialog.style.setProperty("--shape", naturalWidth / naturalHeight / (hasHalves ? 2 : 1));
  const wipe = byId("wipe");
  wipe.oninput = () => dialog.style.setProperty("--wipe", `${wipe.value}%`);
  wipe.value = 50;
  wipe.oninput();
  dialog.showModal();
}
