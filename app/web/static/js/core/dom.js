// Building elements. Strings only ever become text nodes, so no name or subtitle can turn into markup.

/** h("a.chip", {href, onclick}, "text", child). Attributes and children that are null or false are left out. */
export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (label, onclick, kind = "plain", attributes = {}) =>
  h(`button.${kind}`, { type: "button", onclick, ...attributes }, label);

/** A drop-down list of [value, label] pairs. */
export const select = (label, options, chosen, onchange) =>
  h("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

export const image = (src) => h("img", { loading: "lazy", decoding: "async", alt: "", src });

export const percent = (share) => `${100 * share}%`;

/** The style that lays a box, in the pixels of a picture of this size, over that picture. */
export const placed = ([x, y, w, tall], { width, height }) => ({
  left: percent(x / width), top: percent(y / height), width: percent(w / width), height: percent(tall / height),
});

/** An element of a picture's shape, as large as fits its parent. */
export const frame = ({ width, height }, ...children) => h("span.frame", { style: { "--shape": width / height } }, children);

export function download(address, name) {
  h("a", { href: address, download: name }).click();
}

export function saveAs(blob, name) {
  const address = URL.createObjectURL(blob);
  download(address, name);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
