// The three methods side by side, each with its time and its stages.

import { detect, post } from "./api.js";
import { draw } from "./viewer.js";

/** Fill `section` with a card for each of `methods`, a list of [name, title]. */
export async function compare(section, methods, { file, page, photo }, signal) {
  const template = document.getElementById("card").content.firstElementChild;
  const cards = methods.map(([, title]) => {
    const card = template.cloneNode(true);
    card.querySelector("h2").textContent = title;
    card.querySelector("details").hidden = true;
    return card;
  });
  section.replaceChildren(...cards);

  // One at a time, so that they do not slow each other, and all before any stages.
  for (const step of [showResult, showStages]) {
    for (const [index, [method]] of methods.entries()) {
      await step(cards[index], { file, page, method, photo }, signal).catch((error) => {
        cards[index].querySelector(".note").textContent = error.message;
      });
    }
  }
}

async function showResult(card, view, signal) {
  const { found, summary } = await detect(view, signal);
  card.querySelector(".note").textContent = summary;
  draw(card.querySelector(".viewer"), { photo: view.photo, found });
}

async function showStages(card, view, signal) {
  const stages = await (await post("stages", view, signal)).json();
  for (const { title, picture } of stages) {
    const item = document.createElement("li");
    item.append(title, Object.assign(new Image(), { src: picture, alt: "" }));
    card.querySelector("ol").append(item);
  }
  Object.assign(card.querySelector("details"), { hidden: false, open: true });
}
