// The page: taking a photo in, keeping the picture in step with the controls, and downloads.

import { detect, picture, post } from "./api.js";
import { compare } from "./comparison.js";
import { draw } from "./viewer.js";

const $ = (id) => document.getElementById(id);
const radios = [...document.querySelectorAll("[name=method]")];
const SLIDER_PAUSE = 120;
const DOWNLOADS = { detect: "", crops: "-crops", redact: "-redacted" };
const SUFFIXES = { json: "json", zip: "zip", jpeg: "jpg", png: "png" };

let opened; // { file, page, photo }
let shown; // { photo, found, mask }
let minScores = {};
const running = {};

/** Run `work`, cancelling the last work of its kind, so that a late answer is never shown. */
async function latest(kind, work) {
  running[kind]?.abort();
  const { signal } = (running[kind] = new AbortController());
  document.body.classList.add("busy");
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) $("error").textContent = error.message;
  }
  if (!signal.aborted) delete running[kind];
  document.body.classList.toggle("busy", Object.keys(running).length > 0);
}

function currentView() {
  const method = radios.find((radio) => radio.checked).value;
  return { ...opened, method, minScore: $("score").valueAsNumber };
}

function open(file, page = 0) {
  $("error").textContent = "";
  return latest("open", async (signal) => {
    await ready;
    const photo = await picture("preview", { file, page }, signal);
    URL.revokeObjectURL(opened?.photo);
    opened = { file, page, photo };
    await refresh();
    if (!signal.aborted) refreshComparison();
  });
}

function refresh() {
  $("error").textContent = "";
  return latest("refresh", async (signal) => {
    const view = currentView();
    try {
      const { found, summary } = await detect(view, signal);
      const mask = $("mask").checked ? await picture("mask", view, signal) : undefined;
      URL.revokeObjectURL(shown?.mask);
      shown = { photo: view.photo, found, mask };
      draw($("viewer"), shown);
      listPages(found);
      $("status").textContent = `${found.image}: ${summary}`;
    } catch (error) {
      // An earlier result must not pass for this one's.
      if (!signal.aborted) for (const id of ["viewer", "status"]) $(id).replaceChildren();
      throw error;
    } finally {
      $("empty").hidden = true;
      $("workbench").hidden = false;
    }
  });
}

function refreshComparison() {
  const methods = radios.map((radio) => [radio.value, radio.labels[0].textContent.trim()]);
  latest("compare", async (signal) => {
    if (!$("comparison").hidden) await compare($("comparison"), methods, opened, signal);
  });
}

function listPages({ page, pages = 1 }) {
  $("paging").hidden = pages === 1;
  $("page").replaceChildren();
  for (let index = 0; index < pages; index++) {
    $("page").add(new Option(`${index + 1} of ${pages}`, index, false, index === page));
  }
}

function setScore(score) {
  $("score").value = score;
  $("score-value").textContent = $("score").valueAsNumber.toFixed(2);
}

function download(route) {
  $("error").textContent = "";
  latest(route, async (signal) => {
    const view = currentView();
    const blob = await (await post(route, view, signal)).blob();
    const stem = view.file.name.replace(/\.[^.]*$/, "");
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = `${stem}${DOWNLOADS[route]}.${SUFFIXES[blob.type.split("/")[1]]}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}

function takeFile(event, transfer) {
  if (!transfer.files.length) return;
  event.preventDefault();
  open(transfer.files[0]);
}

const ready = latest("health", async () => {
  const health = await (await fetch("health")).json();
  minScores = health.min_scores;
  radios.find((radio) => radio.value === health.method).checked = true;
  setScore(minScores[health.method]);
});

$("pick").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  if (target.files.length) open(target.files[0]);
  target.value = "";
};
$("example").onclick = () =>
  latest("example", async () => {
    const blob = await (await fetch("example.jpg")).blob();
    open(new File([blob], "example.jpg"));
  });
document.addEventListener("paste", (event) => takeFile(event, event.clipboardData));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  takeFile(event, event.dataTransfer);
});

$("methods").onchange = ({ target }) => {
  setScore(minScores[target.value]);
  refresh();
};
$("mask").onchange = refresh;
$("page").onchange = ({ target }) => open(opened.file, Number(target.value));

let sliderTimer;
$("score").oninput = ({ target }) => {
  setScore(target.value);
  clearTimeout(sliderTimer);
  sliderTimer = setTimeout(refresh, SLIDER_PAUSE);
};

for (const button of $("downloads").querySelectorAll("button")) {
  button.onclick = () => download(button.value);
}
$("compare").onclick = ({ target }) => {
  $("comparison").hidden = !$("comparison").hidden;
  target.ariaExpanded = !$("comparison").hidden;
  refreshComparison();
  $("comparison").scrollIntoView();
};
