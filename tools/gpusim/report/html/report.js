// The page of a run: findings, costs, and each kernel with its source.

const HOTSPOTS_SHOWN = 4;
const CONTEXT_LINES = 3;
const MINOR_SHARE = 0.01; // of a kernel's warp instructions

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
  return [element("h1", report.target), factLine(facts)];
}

function placeLines(place) {
  const thread = place.thread && `thread (${place.thread.join(", ")}) of block (${place.block.join(", ")})`;
  return [
    element("p", element("code", placeName(place)), [thread, place.role].map((part) => part && `: ${part}`)),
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
  const link = lineLink(hotspot.kernel, hotspot);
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
  { name: "L1 hits", value: sum("l1_hit_sectors") },
  { name: "L2 sectors", value: sum("l2_read_sectors", "l2_write_sectors") },
  { name: "DRAM sectors", value: sum("dram_read_sectors", "dram_write_sectors") },
];

/** The lines that ran and those around them, in order. */
function shownLines(ran, texts) {
  const numbers = new Set(ran.keys());
  for (const line of ran.keys())
    for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++) if (near in texts) numbers.add(near);
  return [...numbers].sort((a, b) => a - b);
}

const mostOf = (kernel, value) => kernel.lines.reduce((most, line) => Math.max(most, value(line.counters)), 0);

function sourceTable(kernel, index, file) {
  const ran = new Map(kernel.lines.filter((line) => line.file === file).map((line) => [line.line, line.counters]));
  const texts = report.sources[file] ?? {};
  const columns = COLUMNS.map((column) => ({ ...column, most: mostOf(kernel, column.value) }))
    .filter((column) => column.most);
  const waits = kernel.profile && mostOf(kernel, (counters) => waiting(kernel, counters));
  const rows = shownLines(ran, texts).map((line, position, lines) => {
    const counters = ran.get(line) ?? {};
    const cells = columns.map(({ value, most, waste }) => {
      const amount = value(counters);
      const style = `--share: ${(100 * amount) / most}%`;
      return element(waste ? "td.bar.waste" : "td.bar", { style }, amount && grouped(amount));
    });
    const row = element("tr", { id: rowId(index, { file, line }) }, element("td", activeLanes(counters)), cells,
      waits && element("td", stallBar(kernel, counters, waits)),
      element("td.number", String(line)), element("td.source", texts[line]));
    row.classList.toggle("idle", !ran.has(line));
    row.classList.toggle("gap", position > 0 && line > lines[position - 1] + 1);
    return row;
  });
  const headings = ["active lanes", ...columns.map((column) => column.name), ...(waits ? ["warps wait"] : [])];
  return table([...headings, "", element("th.left", fileName(file))], rows);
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
  return fold(index === 0, [element("code", kernel.kernel), factLine(facts)],
    trafficTable(kernel.counters),
    kernel.profile && profileParts(kernel, index),
    element("h3", "Source"), [...files].map((file) => sourceTable(kernel, index, file)),
    kernel.census && arrayParts(kernel, index),
    kernel.grid_map && gridMap(kernel),
    element("h3", "Divergence"), graph(kernel));
}

function showRun() {
  const allowed = report.results?.differences.filter((difference) => difference.verdict === "explained") ?? [];
  const leftOut = report.kernels_left_out && `${counted(report.kernels_left_out, "more kernel")}; --kernel picks them.`;
  showPage(fileName(report.target) || report.target,
    heading(),
    section("Errors", report.errors.map(errorCard)),
    section("Findings", report.findings.map(findingCard)),
    report.exploration && explorationSections(report.exploration),
    report.steps && requestSection(report.steps),
    section("Allowed differences from the trace", allowed.map(differenceCard)),
    section("What costs most", worstHotspots().map(hotspotCard)),
    timeSection(report.kernels),
    section("Kernels", [report.kernels.map(kernelDetails), leftOut && element("p.faint", leftOut)]),
    section("Notes", report.notes.map((note) => element("p.message", note))));
}
