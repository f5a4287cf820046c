// What `gpusim explore` adds: the outcomes, and for each a schedule that gives it.

const WITNESSES_OPEN = 3;
const MOST_THREAD_COLUMNS = 4;

const position = (axes) => axes.join(",").replace(/(,0)+$/, "");
const threadName = (step) => `block ${position(step.block)}, thread ${position(step.thread)}`;
const reorderedMark = (witness) => witness.reordered && element("span.bad", " no interleaving gives this");

/** Time runs down. A few threads get a column each. */
function witnessTable(steps) {
  const threads = [...new Set(steps.map(threadName))];
  const columns = threads.length <= MOST_THREAD_COLUMNS;
  const rows = steps.map((step, index) => {
    const own = threadName(step);
    const cells = columns
      ? threads.map((thread) => (thread === own ? element("td.left.action", step.action) : element("td")))
      : [element("td.left", own), element("td.left.action", step.action)];
    return element("tr", element("td.number", String(index + 1)), cells,
      element("td.number", placeName(step)), element("td.source", sourceText(step)));
  });
  const headings = (columns ? threads : ["", ""]).map((thread) => element("th.left.thread", thread));
  return table(["step", ...headings, "", ""], rows);
}

function witnessDetails(exploration, witness, title, isOpen) {
  const launch = exploration.launch > 1 ? `--launch ${exploration.launch} ` : "";
  return fold(isOpen, [title, reorderedMark(witness)],
    witness.steps?.length && witnessTable(witness.steps),
    witness.steps_left_out && element("p.faint", `${counted(witness.steps_left_out, "more step")}; --json has them.`),
    element("p.faint", "Repeat it with ", element("code", `run ${launch}--schedule ${witness.schedule}`)));
}

function verdictCard(exploration) {
  const { complete, executions, samples, loads, outcomes, constant } = exploration;
  const model = exploration.model === "sc" ? "all interleavings" : "the PTX memory model";
  const count = outcomes && `${counted(outcomes.length + exploration.outcomes_left_out, "outcome")}, `;
  const values = loads && (loads.values.join(", ") || "nothing: no thread gets there");
  return element(complete ? "div.card" : "div.card.alarm",
    element("b", count, complete ? "complete" : "INCOMPLETE"), " for ", element("code", exploration.kernel),
    `, launch ${exploration.launch}, under ${model}`,
    !complete && element("p", `There may be more: ${exploration.reason}.`),
    loads && element("p", `Loads on line ${loads.line} may return ${values}.`),
    factLine([`${counted(executions, "execution")} searched`, samples && `${grouped(samples)} sampled`,
      outcomes?.length && constant && `${counted(constant, "more element")}, the same in all`]));
}

function explorationSections(exploration) {
  const outcomes = (exploration.outcomes ?? []).map((outcome, index) => {
    const title = [`${index + 1}. `, element("code", outcome.text)];
    return witnessDetails(exploration, outcome, title, index < WITNESSES_OPEN || outcome.reordered);
  });
  const failures = (exploration.failures ?? []).map((failure) => {
    return witnessDetails(exploration, failure, element("b", failure.kind), true);
  });
  const leftOut = exploration.outcomes_left_out && `${grouped(exploration.outcomes_left_out)} more; --json has them.`;
  return [
    section("Schedules that end in a finding", failures),
    section("Outcomes", [verdictCard(exploration), outcomes, leftOut && element("p.faint", leftOut)]),
  ];
}
