// The photo under a veil, with a hole for each object that is as clear as the belief in it.

const UNLIT = 0.04; // Many faint holes, one over another, would add up to a bright one.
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

/** The places of the likeliest few objects, the likeliest first. */
export function likeliest(belief, most, least = 0.1) {
  const strengths = relative(belief);
  const order = [...belief.keys()].sort((one, other) => belief[other] - belief[one]);
  return order.filter((place) => strengths[place] >= least).slice(0, most);
}

export class Picture {
  constructor(image, { width, height, objects }) {
    const whole = { width, height };
    const id = `mask-${masks++}`;
    this.rectangle = ({ box: [x, y, w, h] }, more) =>
      svg("rect", { x, y, width: w, height: h, rx: width / 150, ...more });
    this.holes = objects.map((thing) => this.rectangle(thing, { fill: "black", opacity: 0 }));
    this.rings = svg("g", {});
    // The hole of a table or a lawn must not light all that stands on it.
    const isBackdrop = (at) => objects[at].box[2] * objects[at].box[3] > (width * height) / 2;
    const standing = objects.filter(({ clear }, at) => clear && !isBackdrop(at));
    const layers = [
      svg("rect", { fill: "white", ...whole }),
      ...this.holes.filter((_, at) => isBackdrop(at)),
      ...standing.map((thing) => this.rectangle(thing, { fill: "white" })),
      ...this.holes.filter((_, at) => !isBackdrop(at)),
    ];
    this.node = svg(
      "svg",
      { class: "picture", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true },
      svg("image", { href: image, preserveAspectRatio: "none", ...whole }),
      svg("mask", { id }, ...layers),
      svg("rect", { class: "veil", mask: `url(#${id})`, ...whole }),
      this.rings,
    );
  }

  /** Light the objects by a belief, in their order. Without one, show the plain photo. */
  light(belief) {
    this.node.classList.toggle("lit", Boolean(belief));
    relative(belief ?? this.holes.map(() => 0)).forEach((strength, index) => {
      this.holes[index].style.opacity = strength < UNLIT ? 0 : strength;
    });
    return this;
  }

  /** Outline some objects, each given with the name of its look. */
  ring(pairs) {
    const rings = pairs.map(([thing, look]) => this.rectangle(thing, { class: `ring ${look}` }));
    this.rings.replaceChildren(...rings);
    return this;
  }
}
