// The photo under a veil, with a hole for each object that is as clear as the belief in it.

let masks = 0;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Each belief as a share of the strongest one. */
export function relative(belief) {
  const strongest = Math.max(...belief);
  return belief.map((share) => (strongest ? share / strongest : 0));
}

export class Picture {
  constructor(image, { width, height, objects }) {
    const whole = { width, height };
    const id = `mask-${masks++}`;
    const rectangles = (more) =>
      objects.map(({ box: [x, y, w, h] }) =>
        svg("rect", { x, y, width: w, height: h, rx: width / 150, opacity: 0, ...more }),
      );
    this.holes = rectangles({ fill: "black" });
    this.rings = rectangles({ class: "ring" });
    this.node = svg(
      "svg",
      { class: "picture", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
      svg("image", { href: image, preserveAspectRatio: "none", ...whole }),
      svg("mask", { id }, svg("rect", { fill: "white", ...whole }), ...this.holes),
      svg("rect", { class: "veil", mask: `url(#${id})`, ...whole }),
      ...this.rings,
    );
  }

  /** Light the objects by a belief, in their order. Without one, show the plain photo. */
  light(belief) {
    this.node.classList.toggle("lit", Boolean(belief));
    relative(belief ?? this.holes.map(() => 0)).forEach((strength, index) => {
      this.holes[index].style.opacity = strength;
      this.rings[index].style.opacity = strength;
    });
    return this;
  }
}
