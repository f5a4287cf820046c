// Builds the page from the report. Text from the report only ever becomes text nodes.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const HOTSPOTS_SHOWN = 4;
const CONTEXT_LINES = 3;
const MINOR_SHARE = 0.01; // of a kernel's warp instructions

/** element("td.bar", {title: "..."}, children...); the attributes may be left out, and so may false children. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  for (const name of classes) node.classList.add(name);
  if (children[0]?.constructor === Object)
    for (const [name, value] of Object.entries(children.shift())) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, one, many = one + "s") => `${grouped(number)} ${number === 1 ? one : many}`;
const fileName = (path) => path.split("/").pop();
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

function heading() {
  const { settings, program, results } = report;
  const facts = [
    report.findings.length ? counted(report.findings.length, "finding") : "No findings",
    report.errors.length && counted(report.errors.length, "error"),
    settings && `simulated ${settings.gpu}`,
    report.interrupted && "interrupted",
    program?.signal && `the program was ended by signal ${program.signal}`,
    program?.exit_status && `the program exited with status ${program.exit_status}`,
    results && !results.differences.length && "results identical to the trace, bit for bit",
  ];
  return [element("h1", report.target), element("p.faint", facts.filter(Boolean).join(" · "))];
}

function placeLines(place) {
  const thread = place.thread && `thread (${place.thread.join(", ")}) of block (${place.block.join(", ")})`;
  return [
    element("p", element("code", `${fileName(place.file)}:${place.line}`), [thread, place.role].map((part) => part && `: ${part}`)),
    place.text && element("pre", place.text),
  ];
}

function findingCard(finding) {
  return element("div.card.alarm",
    element("b", finding.kind), finding.kernel && [" in ", element("code", finding.kernel)],
    finding.count > 1 && `, ${counted(finding.count, "time")}`,
    element("p.message", finding.message),
    finding.locations.map(placeLines),
    finding.hint && element("p.faint", finding.hint));
}

function errorCard(error) {
  const place = [error.file, error.line, error.column].filter(Boolean).join(":");
  return element("div.card.alarm", element("b", place || "error"), element("p.message", error.message));
}

function differenceCard(difference) {
  return element("div.card.minor", element("code", difference.kernel), element("p", difference.message));
}

function isMinor(hotspot) {
  return hotspot.extra_passes < MINOR_SHARE * report.kernels[hotspot.kernel].counters.warp_instructions;
}

function worstHotspots() {
  const major = report.hotspots.filter((hotspot) => !isMinor(hotspot));
  return major.length ? major.slice(0, HOTSPOTS_SHOWN) : report.hotspots.slice(0, 1);
}

function hotspotCard(hotspot) {
  const kernel = report.kernels[hotspot.kernel];
  const place = `${fileName(hotspot.file)}:${hotspot.line}`;
  const link = element("a", { href: "#" + rowId(hotspot.kernel, hotspot) }, place);
  link.onclick = () => (document.querySelectorAll("details")[hotspot.kernel].open = true);
  return element(isMinor(hotspot) ? "div.card.minor" : "div.card",
    element("b", `${hotspot.kind}: ${hotspot.amount}`), " at ", link, " in ", element("code", kernel.kernel),
    hotspot.text && element("pre", hotspot.text),
    element("p.faint", isMinor(hotspot) ? "Minor: under 1% of the kernel's warp instructions." : hotspot.hint));
}

function trafficTable(counters) {
  const rows = [];
  for (const space of ["global", "shared", "local", "constant"])
    for (const access of ["load", "store", "atomic"])
      rows.push([`${space} ${access}s`, `${space}_thread_${access}s`, `${space}_${access}`]);
  rows.push(["textures", "texture_thread_accesses", "texture"]);
  const used = rows.filter(([, threads]) => counters[threads]).map(([name, threads, prefix]) => {
    const [requests, sectors, bursts] = ["requests", "sectors", "bursts"].map((unit) => counters[`${prefix}_${unit}`]);
    const cells = [counters[threads], requests, sectors, sectors && +(sectors / requests).toFixed(1), bursts];
    return element("tr", element("td.left", name), cells.map((cell) => element("td", cell && grouped(cell))));
  });
  const bursts = `${report.settings.burst_bytes}-byte bursts`;
  const headings = ["", "thread accesses", "warp requests", "sectors", "per request", bursts];
  return used.length && [element("h3", "Memory"), table(headings, used)];
}

const COLUMNS = [
  { name: "warp instructions", value: sum("warp_instructions") },
  { name: "warps split", value: sum("divergent_warps"), waste: true },
  { name: "global requests", value: sum("global_load_requests", "global_store_requests", "global_atomic_requests") },
  { name: "sectors", value: sum("global_load_sectors", "global_store_sectors", "global_atomic_sectors") },
  { name: "shared wavefronts", value: sum("shared_wavefronts") },
  { name: "bank conflicts", value: sum("shared_bank_conflicts"), waste: true },
  { name: "atomic collisions", value: sum("global_atomic_collisions", "shared_atomic_collisions"), waste: true },
];

/** The lines that ran and those around them, in order. */
function shownLines(ran, texts) {
  const numbers = new Set(ran.keys());
  for (const line of ran.keys())
    for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++) if (near in texts) numbers.add(near);
  return [...numbers].sort((a, b) => a - b);
}

function sourceTable(kernel, index, file) {
  const ran = new Map(kernel.lines.filter((line) => line.file === file).map((line) => [line.line, line.counters]));
  const texts = report.sources[file] ?? {};
  const columns = COLUMNS.map((column) => {
    return { ...column, most: kernel.lines.reduce((most, line) => Math.max(most, column.value(line.counters)), 0) };
  }).filter((column) => column.most);
  const rows = shownLines(ran, texts).map((line, position, lines) => {
    const counters = ran.get(line) ?? {};
    const cells = columns.map(({ value, most, waste }) => {
      const amount = value(counters);
      const style = `--share: ${(100 * amount) / most}%`;
      return element(waste ? "td.bar.waste" : "td.bar", { style }, amount && grouped(amount));
    });
    const row = element("tr", { id: rowId(index, { file, line }) }, element("td", activeLanes(counters)), cells,
      element("td.number", String(line)), element("td.source", texts[line]));
    row.classList.toggle("idle", !ran.has(line));
    row.classList.toggle("gap", position > 0 && line > lines[position - 1] + 1);
    return row;
  });
  return table(["active lanes", ...columns.map((column) => column.name), "", element("th.left", fileName(file))], rows);
}

function graph(kernel) {
  if (!kernel.graph) return element("p.faint", `Not drawn: ${kernel.graph_failure ?? "gpusim graph draws it"}.`);
  const src = "data:image/svg+xml," + encodeURIComponent(kernel.graph);
  return element("div.scroll", element("img", { src, alt: `The divergence graph of ${kernel.kernel}` }));
}

function kernelDetails(kernel, index) {
  const facts = [
    counted(kernel.launches, "launch", "launches"),
    counted(kernel.blocks, "block"),
    counted(kernel.warps, "warp"),
    counted(kernel.counters.warp_instructions, "warp instruction"),
    `${activeLanes(kernel.counters)} of lanes active`,
  ];
  const files = new Set(kernel.lines.map((line) => line.file));
  return element("details", index === 0 ? { open: "" } : {},
    element("summary", element("code", kernel.kernel), element("p.faint", facts.join(" · "))),
    element("div",
      trafficTable(kernel.counters),
      element("h3", "Source"), [...files].map((file) => sourceTable(kernel, index, file)),
      element("h3", "Divergence"), graph(kernel)));
}

const allowed = report.results?.differences.filter((difference) => difference.verdict === "explained") ?? [];
const leftOut = report.kernels_left_out && `${counted(report.kernels_left_out, "more kernel")}; --kernel picks them.`;
document.title = `${fileName(report.target) || report.target} · gpusim`;
document.querySelector("main").replaceWith(element("main",
  heading(),
  section("Errors", report.errors.map(errorCard)),
  section("Findings", report.findings.map(findingCard)),
  section("Allowed differences from the trace", allowed.map(differenceCard)),
  section("What costs most", worstHotspots().map(hotspotCard)),
  section("Kernels", [report.kernels.map(kernelDetails), leftOut && element("p.faint", leftOut)]),
  section("Notes", report.notes.map((note) => element("p.message", note)))));
