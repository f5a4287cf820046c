// What `gpusim profile` adds: estimated time, caches, stalls and the roofline.

const LEAST_STALL_SHARE = 0.005;
const PLOT = { width: 560, height: 320, left: 64, right: 16, top: 14, bottom: 42 };

const waiting = (kernel, counters) => sum(...kernel.profile.stalls.map((stall) => stall.counter))(counters);
const dramBytes = (counters) => SECTOR_BYTES * (counters.dram_read_sectors + counters.dram_write_sectors);
const rounded = (number) => number.toLocaleString("en-US", { maximumSignificantDigits: 3 });
const duration = (time) => (time < 1e-3 ? `${(1e6 * time).toFixed(1)} µs` : `${(1e3 * time).toFixed(2)} ms`);

/** The causes side by side, in a bar that `most` cycles would fill. */
function stallBar(kernel, counters, most) {
  return element("div.stalls", kernel.profile.stalls.map(({ counter, cause }, index) => {
    const title = `${percent(counters[counter] / waiting(kernel, kernel.counters), 1)} of all waiting, for ${cause}`;
    const style = `width: ${percent(counters[counter] / most, 2)}`;
    return counters[counter] && element(`span.stall${index}`, { title, style });
  }));
}

function stallTable(kernel, kernelIndex) {
  const stalls = kernel.profile.stalls.map((stall, index) => {
    return { ...stall, index, share: kernel.counters[stall.counter] / waiting(kernel, kernel.counters) };
  });
  const shown = stalls.filter((stall) => stall.share >= LEAST_STALL_SHARE).sort((a, b) => b.share - a.share);
  const headings = [element("th.left", "for"), "share", element("th.left", "most at"), ""];
  return table(headings, shown.map(({ counter, cause, index, share }) => {
    const cycles = (line) => line.counters[counter] ?? 0;
    const worst = kernel.lines.reduce((worst, line) => (cycles(line) > cycles(worst) ? line : worst));
    return element("tr", element("td.left", element(`span.key.stall${index}`), cause), element("td", percent(share)),
      element("td.left", lineLink(kernelIndex, worst)), element("td.source", worst.text));
  }));
}

function profileParts(kernel, index) {
  const { counters } = kernel;
  const levels = [
    ["hit in L1", counters.l1_hit_sectors],
    ["L2", counters.l2_read_sectors, counters.l2_write_sectors],
    ["DRAM", counters.dram_read_sectors, counters.dram_write_sectors],
  ];
  const rows = levels.map(([name, ...counts]) => {
    return element("tr", element("td.left", name), counts.map((count) => element("td", grouped(count))));
  });
  return [
    element("h3", "Caches, as modelled"), table(["", "sectors read", "sectors written"], rows),
    element("h3", "Warps wait"), stallTable(kernel, index),
  ];
}

/** Whole powers of ten that span the values, and where a value falls between `from` and `to`. */
function logarithmicAxis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values))), high = Math.floor(Math.log10(Math.max(...values))) + 1;
  const stride = Math.ceil((high - low) / 8);
  return {
    least: 10 ** low,
    most: 10 ** high,
    ticks: upTo(high - low + 1).filter((step) => step % stride === 0).map((step) => 10 ** (low + step)),
    at: (value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low),
  };
}

function roofline(kernels) {
  const points = kernels.map(({ counters, profile }, index) => {
    const speed = counters.flops / profile.seconds / 1e9;
    return { number: index + 1, intensity: counters.flops / dramBytes(counters), speed };
  }).filter((point) => point.speed && Number.isFinite(point.intensity));
  if (!points.length) return null;
  const peak = kernels[0].profile.peak_flops / 1e9, bandwidth = kernels[0].profile.peak_dram_bytes / 1e9;
  const ridge = peak / bandwidth, floor = PLOT.height - PLOT.bottom, end = PLOT.width - PLOT.right;
  const x = logarithmicAxis([ridge / 10, 3 * ridge, ...points.map((point) => point.intensity)], PLOT.left, end);
  const y = logarithmicAxis([1.3 * peak, x.least * bandwidth, ...points.map((point) => point.speed)], floor, PLOT.top);
  const roof = [x.least, ridge, x.most].map((at) => `${x.at(at)},${y.at(Math.min(peak, at * bandwidth))}`);
  const viewBox = `0 0 ${PLOT.width} ${PLOT.height}`;
  const label = (left, top, anchor, text) => element("text", { x: left, y: top, "text-anchor": anchor }, text);
  return element("svg.roofline", { viewBox, role: "img", "aria-label": "Roofline" },
    x.ticks.map((tick) => [element("line", { x1: x.at(tick), x2: x.at(tick), y1: PLOT.top, y2: floor }),
      label(x.at(tick), floor + 16, "middle", rounded(tick))]),
    y.ticks.map((tick) => [element("line", { x1: PLOT.left, x2: end, y1: y.at(tick), y2: y.at(tick) }),
      label(PLOT.left - 6, y.at(tick) + 4, "end", rounded(tick))]),
    element("polyline", { points: roof.join(" ") }),
    label(end - 4, y.at(peak) + 16, "end", `${rounded(peak)} in single precision`),
    label(PLOT.left + 6, PLOT.top + 16, "start", `GFLOP/s; the slope is DRAM's ${rounded(bandwidth)} GB/s`),
    label((PLOT.left + end) / 2, PLOT.height - 6, "middle", "FLOPs for each byte of DRAM"),
    points.map(({ number, intensity, speed }) => element("g",
      { transform: `translate(${x.at(intensity)} ${y.at(speed)})` },
      element("circle", { r: 9 }), label(0, 4, "middle", String(number)))));
}

function timeSection(all) {
  const kernels = all.filter((kernel) => kernel.profile);
  const rows = kernels.map((kernel, index) => {
    const { counters, profile } = kernel;
    const cells = [
      duration(profile.seconds),
      percent(dramBytes(counters) / profile.seconds / profile.peak_dram_bytes),
      counters.flops && rounded(counters.flops / profile.seconds / 1e9),
      profile.occupancy && `up to ${percent(profile.occupancy)}, limited by ${profile.occupancy_limit}`,
      stallBar(kernel, counters, waiting(kernel, counters)),
    ];
    return element("tr", element("td.number", String(index + 1)), cells.map((cell) => element("td", cell)),
      element("td.source", kernel.kernel));
  });
  const headings = ["", "time", "DRAM bandwidth", "GFLOP/s", "occupancy", "warps wait", element("th.left", "kernel")];
  const legend = kernels[0]?.profile.stalls.map(({ cause }, index) => [element(`span.key.stall${index}`), cause, " "]);
  return rows.length && section("Estimated time",
    [table(headings, rows), element("p.faint.legend", "Warps wait for ", legend), roofline(kernels)]);
}
