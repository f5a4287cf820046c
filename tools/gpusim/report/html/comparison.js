// The page of `gpusim compare`: the simulator's figures beside the hardware's.

const TARGETS_OPEN = 3;

const errorText = (error) => (error ? (error > 0 ? "+" : "") + percent(error, 1) : "exact");
const verdict = (row) => (row.agrees ? element("span.good", "agrees") : element("span.bad", "DIFFERS"));

function comparedRow(row, name, figures, remark) {
  return element(row.agrees ? "tr" : "tr.differs", element("td.left", name),
    figures.map((figure) => element("td", figure)),
    element("td.left", !row.agrees && [verdict(row), " "], element("span.faint", remark)));
}

function counterRow(row) {
  const range = row.lowest !== row.highest && `the hardware gave ${grouped(row.lowest)} to ${grouped(row.highest)}`;
  return comparedRow(row, row.counter, [grouped(row.simulated), grouped(row.hardware), errorText(row.error)], range);
}

function branchRow(row) {
  const sides = [row.simulated, row.hardware].map((side) => `${grouped(side.splits)} of ${grouped(side.reached)}`);
  const error = row.simulated.splits === row.hardware.splits ? "exact" : row.agrees && "varies";
  return comparedRow(row, `splits at ${row.file ? placeName(row) : `PTX line ${row.ptx_line}`}`, [...sides, error]);
}

function seenTable({ seen, possible }) {
  const rows = seen.map((row) => {
    return comparedRow(row, row.text, [grouped(row.idle), grouped(row.stressed), row.simulated]);
  });
  return [
    element("h3", "Outcomes on the GPU"), table(["", "idle", "under stress", "simulator", ""], rows),
    possible && element("p.faint", `The GPU showed ${seen.length} of the ${grouped(possible)} that PTX allows.`),
  ];
}

function comparedLaunch(launch) {
  const split = launch.branches.filter((row) => row.simulated.splits || row.hardware.splits);
  const unsplit = launch.branches.length - split.length;
  const rows = [launch.counters.filter((row) => row.simulated || row.hardware).map(counterRow), split.map(branchRow)];
  return [
    element("h3", `Launch ${launch.launch}: `, element("code", launch.kernel)),
    table(["", "simulator", "hardware", "error", ""], rows),
    unsplit && element("p.faint", `${counted(unsplit, "branch splits", "branches split")} on neither side.`),
    launch.outcomes && seenTable(launch.outcomes),
  ];
}

function comparedTarget(target) {
  const launches = counted(target.launches.length + target.launches_left_out, "launch", "launches");
  const facts = factLine([launches, `results ${target.results}`, target.launches[0]?.gpu]);
  const isOpen = !target.agrees || report.targets.length <= TARGETS_OPEN;
  return fold(isOpen, [element("code", target.target), " ", verdict(target), facts],
    target.remarks.map((remark) => element("p.message", remark)),
    target.launches.map(comparedLaunch),
    target.launches_left_out && element("p.faint", `${grouped(target.launches_left_out)} more; --json has them.`));
}

function totalsTable(totals) {
  const rows = Object.entries(totals).map(([name, total]) => {
    const counts = [total.compared, total.exact, total.agreeing].map(grouped);
    const figures = [...counts, percent(total.mean_error, 1), percent(total.worst_error, 1)];
    return comparedRow({ agrees: total.agreeing === total.compared }, name, figures);
  });
  return table(["", "compared", "exact", "within tolerance", "mean error", "worst error", ""], rows);
}

function showComparison() {
  const differing = report.targets.filter((target) => !target.agrees);
  const facts = [counted(report.targets.length, "target"), counted(differing.length, "differs", "differ"),
    report.targets_left_out && `${grouped(report.targets_left_out)} could not be compared`];
  const several = Object.values(report.totals).some((total) => total.compared > 1);
  showPage("Comparison", element("h1", "The simulator beside the hardware"), factLine(facts),
    section("What differs", differing.map(comparedTarget)),
    section("In all", [several && totalsTable(report.totals)]),
    section("What agrees", report.targets.filter((target) => target.agrees).map(comparedTarget)));
}
