// Maps in which a square's shade is a count: the blocks of a grid that diverge, and the elements of each array.

const MAP_COLUMNS = 64; // of a map that has one dimension
const MAP_PIXELS = 640;
const LARGEST_SQUARE = 20;
const FAINTEST_SHADE = 0.15; // so that the least count differs from none
const AXES = [0, 1, 2];

const product = (numbers) => numbers.reduce((a, b) => a * b, 1);
const between = (least, most) => (least < most ? `${grouped(least)} to ${grouped(most)}` : grouped(most));
const shade = (share) => `--heat: ${(share && FAINTEST_SHADE + (1 - FAINTEST_SHADE) * share).toFixed(2)}`;

/** Each cell has a share from 0 to 1, and a title. `across` is how many squares must fit side by side. */
function squares(colour, cells, columns, across = columns) {
  const side = Math.min(LARGEST_SQUARE, Math.floor(MAP_PIXELS / across));
  return element(`div.map.${colour}`, { style: `--columns: ${columns}; --side: ${side}px` },
    cells.map(({ share, title }) => element("i", { title, style: shade(share) })));
}

function scale(colour, most) {
  const key = (share) => element("i.key", { style: shade(share) });
  return element(`p.legend.faint.${colour}`, key(0), "none", key(1e-9), "few", key(1), most);
}

function gridCell(map, splits, index) {
  const position = AXES.map((axis) => Math.floor(index / product(map.cells.slice(0, axis))) % map.cells[axis]);
  const first = AXES.map((axis) => position[axis] * map.span[axis]);
  const extent = AXES.map((axis) => Math.min(map.span[axis], map.grid[axis] - first[axis]));
  const warps = product(extent) * map.warps_per_block;
  const blocks = AXES.map((axis) => first[axis] + (extent[axis] > 1 ? ` to ${first[axis] + extent[axis] - 1}` : ""));
  const title = `block (${blocks.join(", ")}): ${grouped(splits)} of ${counted(warps, "warp")} split`;
  return { share: splits / warps, title };
}

function gridMap(kernel) {
  const map = kernel.grid_map;
  const cells = map.split_warps.map((splits, index) => gridCell(map, splits, index));
  const [width, height, depth] = map.cells;
  const isLine = map.cells.includes(cells.length);
  const planes = isLine ? [squares("orange", cells, MAP_COLUMNS)] : Array.from({ length: depth }, (_, z) =>
    squares("orange", cells.slice(z * width * height, (z + 1) * width * height), width, Math.max(...map.cells)));
  const shared = product(map.span) > 1;
  const facts = [
    `Warps split in ${grouped(cells.filter((cell) => cell.share).length)} of ` +
      counted(cells.length, shared ? "square" : "block"),
    shared && `a square is ${map.span.map(grouped).join(" × ")} blocks`,
    `grid of ${map.grid.map(grouped).join(" × ")}`,
    isLine ? cells.length > MAP_COLUMNS && `${MAP_COLUMNS} squares to a row` : "x across, y down",
    !isLine && depth > 1 && "z from one picture to the next",
    kernel.launches > 1 && `the kernel's launch ${grouped(map.launch)}, in which most warps split`,
  ];
  return [element("h3", "Blocks that diverge"), factLine(facts), element("div.planes", planes),
    scale("orange", "all warps split")];
}

function heatMap(array, heat, kind) {
  const cells = heat[kind].map((count, index) => {
    const from = index * heat.span;
    const to = Math.min(from + heat.span, array.elements);
    const title = `${array.name}[${from}${to > from + 1 ? `:${to}` : ""}]: ${counted(count, kind.slice(0, -1))}`;
    return { mean: count / (to - from), title };
  });
  const most = Math.max(...cells.map((cell) => cell.mean));
  const colour = kind === "reads" ? "blue" : "orange";
  const { elements, least, most: busiest } = array[kind];
  return element("div",
    element("p", `${kind} of ${counted(elements, "element")}, ${between(least, busiest)} each`),
    squares(colour, cells.map(({ mean, title }) => ({ share: mean / most, title })), MAP_COLUMNS),
    scale(colour, `${grouped(+most.toPrecision(3))} per element`));
}

function elementSet(set, what) {
  if (!set) return false;
  const ranges = set.ranges.map(([from, to]) => (to > from + 1 ? `[${from}:${to}]` : `[${from}]`)).join(" ");
  const more = set.range_count - set.ranges.length;
  return element("p", `${grouped(set.elements)} ${what}: `, element("code", ranges),
    more && ` and ${counted(more, "more range")}`);
}

function useRow(use, kernelIndex) {
  return element("tr", element("td.left", lineLink(kernelIndex, use)), element("td", grouped(use.accesses)),
    element("td.left", use.kind), element("td.left", use.pattern, use.stride && ` by ${use.stride}`),
    element("td", use.efficiency && percent(use.efficiency, 1)), element("td.source", sourceText(use)));
}

function arrayCard(array, heat, kernelIndex) {
  const facts = [
    array.elements && `${counted(array.elements, "element")} of ${counted(array.element_bytes, "byte")}`,
    array.space === "shared" ? "shared memory; elements are counted in one block" : "global memory",
    array.bursts && counted(array.bursts, "burst"),
    heat?.span > 1 && `a square is ${grouped(heat.span)} elements`,
    array.elements_left_out && `no figures by element: ${array.elements_left_out}`,
  ];
  const headings = [element("th.left", "line"), "accesses", "", element("th.left", "pattern"), "efficiency", ""];
  return element("div.array", element("b", element("code", array.name)), factLine(facts),
    table(headings, array.lines.map((use) => useRow(use, kernelIndex))),
    heat && element("div.planes", ["reads", "writes"].map((kind) => array[kind] && heatMap(array, heat, kind))),
    elementSet(array.never_written, "never written"), elementSet(array.several_writers, "written by several threads"));
}

function arrayParts(kernel, index) {
  const { arrays, launch } = kernel.census;
  const facts = [
    kernel.launches > 1 && `In launch ${grouped(launch)} alone; --launch N picks another`,
    kernel.heat_maps_left_out && `${counted(kernel.heat_maps_left_out, "array")} not drawn; --kernel makes room`,
  ];
  return arrays.length && [element("h3", "Arrays"), factLine(facts),
    arrays.map((array, position) => arrayCard(array, kernel.heat_maps[position], index))];
}
