// Talking to the server. A view is { file, method, minScore, page }.

/** Post the view's photo to a route. Throws an Error that is fit to show. */
export async function post(route, { file, method, minScore, page }, signal) {
  const choices = Object.entries({ method, min_score: minScore, page });
  const query = new URLSearchParams(choices.filter(([, value]) => value !== undefined));
  const body = new FormData();
  body.append("file", file);
  const response = await fetch(`${route}?${query}`, { method: "POST", body, signal }).catch(
    (error) => {
      throw signal?.aborted ? error : new Error("The server cannot be reached. Is it running?");
    },
  );
  if (!response.ok) {
    const { error } = await response.json().catch(() => ({}));
    throw new Error(error ?? `The server answered ${response.status}.`);
  }
  return response;
}

/** The view's result, and a sentence about it. */
export async function detect(view, signal) {
  const response = await post("detect", view, signal);
  const found = await response.json();
  const milliseconds = Number(response.headers.get("Server-Timing").match(/dur=([\d.]+)/)[1]);
  const words = counted(found.words.length, "word");
  const lines = counted(found.lines.length, "line");
  const counts = found.words.length ? `${words} in ${lines}` : "No text found";
  return { found, summary: `${counts} · ${Math.round(milliseconds).toLocaleString("en")} ms` };
}

/** An object URL for the picture that a route makes. The caller revokes it. */
export async function picture(route, view, signal) {
  const response = await post(route, view, signal);
  return URL.createObjectURL(await response.blob());
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
