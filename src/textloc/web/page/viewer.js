// Drawing a result over its photo, as one SVG in the photo's own pixels.

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A clockwise polygon with each side moved outward by `gap`. */
function grown(polygon, gap) {
  const normal = ([x0, y0], [x1, y1]) => {
    const length = Math.hypot(x1 - x0, y1 - y0) || 1;
    return [(y1 - y0) / length, (x0 - x1) / length];
  };
  return polygon.map((point, index) => {
    const [ax, ay] = normal(polygon.at(index - 1), point);
    const [bx, by] = normal(point, polygon[(index + 1) % polygon.length]);
    const reach = gap / Math.max(1 + ax * bx + ay * by, 0.5);
    return [point[0] + (ax + bx) * reach, point[1] + (ay + by) * reach];
  });
}

function outlines(kind, regions, gap = 0) {
  const group = svg("g", { class: kind });
  for (const { polygon, score } of regions) {
    const title = svg("title", {}, `Score ${score.toFixed(2)}`);
    group.append(svg("polygon", { points: grown(polygon, gap).join(" ") }, title));
  }
  return group;
}

/** Fill `container` with the photo and what was found. `photo` and `mask` are URLs. */
export function draw(container, { photo, found, mask }) {
  const { width, height } = found;
  const image = (href, kind) =>
    svg("image", { href, class: kind, width, height, preserveAspectRatio: "none" });
  const label = `${found.image}, with ${found.words.length} words outlined`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    image(photo, "photo"),
    ...(mask ? [image(mask, "mask")] : []),
    // Just outside their words, so that both show.
    outlines("lines", found.lines, Math.max(width, height) / 220),
    outlines("words", found.words),
  );
  container.replaceChildren(picture);
}
