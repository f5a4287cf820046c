// What the parts of the page are made of. Text from the report only ever becomes text nodes.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const SVG = "http://www.w3.org/2000/svg";
const DRAWN = new Set(["svg", "g", "line", "polyline", "circle", "text"]);

/** element("td.bar", {title: "..."}, children...); the attributes may be left out, and so may false children. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = DRAWN.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const name of classes) node.classList.add(name);
  if (children[0]?.constructor === Object)
    for (const [name, value] of Object.entries(children.shift())) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, one, many = one + "s") => `${grouped(number)} ${number === 1 ? one : many}`;
const fileName = (path) => path.split("/").pop();
const placeName = (place) => `${fileName(place.file)}:${place.line}`;
const sourceText = (place) => report.sources[place.file]?.[place.line]?.trim();
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const factLine = (facts) => element("p.faint", facts.filter(Boolean).join(" · "));
const sum = (...names) => (counters) => names.reduce((total, name) => total + (counters[name] ?? 0), 0);
const rowId = (kernel, place) => `k${kernel}-${encodeURIComponent(place.file)}-${place.line}`;
const section = (title, parts) => parts.flat().some(Boolean) && [element("h2", title), parts];

function activeLanes(counters) {
  const tenths = Math.floor((1000 * counters.thread_instructions) / 32 / counters.warp_instructions);
  return counters.warp_instructions ? `${(tenths / 10).toFixed(1)}%` : "";
}

function table(headings, rows) {
  const head = element("tr", headings.map((heading) => (heading instanceof Node ? heading : element("th", heading))));
  return element("div.scroll", element("table", element("thead", head), element("tbody", rows)));
}

/** A summary that opens on a body. */
function fold(isOpen, summary, ...body) {
  return element("details", isOpen ? { open: "" } : {}, element("summary", summary), element("div", body));
}

/** Leads to the line in the source of the kernel with that index. */
function lineLink(kernel, place) {
  const link = element("a", { href: "#" + rowId(kernel, place) }, placeName(place));
  link.onclick = () => (document.getElementById(rowId(kernel, place)).closest("details").open = true);
  return link;
}

function showPage(title, ...parts) {
  document.title = `${title} · gpusim`;
  document.querySelector("main").replaceWith(element("main", parts));
}
