export function lineFor({
  task,
  run,
  fault,
  from,
  reply,
  usable,
  passed,
  outside = [],
  requests,
  inputTokens,
  outputTokens,
  seconds,
}) {
  const outcome = usable === false ? `no usable contract (${reply})` : `check ${passed ? "passed" : "failed"}`;
  const cost = `${requests} requests, ${inputTokens} tokens in, ${outputTokens} out, ${Math.round(seconds)} s`;
  const breach = outside.length ? `; CHANGED OUTSIDE THE CONTRACT: ${outside.join(", ")}` : "";
  const name = `${task} (${run})${from === "reference" ? ", from its reference" : ""}`;
  return `${name}: ${outcome} (${cost})${breach}${fault ? `; ${fault}` : ""}`;
}

/** A row for each set of tasks and each way to run it, the same for our attempts and for a baseline's. */
export function totals(attempts) {
  const own = attempts.filter(({ from }) => from !== "reference");
  const rows = [...Map.groupBy(own, ({ set, run }) => `${set} | ${run}`)].map(([names, list]) => [
    names,
    share(list, (attempt) => attempt.passed),
    mean(list, (attempt) => attempt.requests).toFixed(1),
    ...["inputTokens", "outputTokens", "seconds"].map((key) => Math.round(mean(list, (attempt) => attempt[key]))),
    ...["changedTests", "changedOthers"].map((key) => list.flatMap((attempt) => attempt[key]).length),
  ]);
  const costs = ["Requests", "Input tokens", "Output tokens", "Seconds"];
  const head = ["Set", "Agent", "Passed", ...costs, "Tests changed", "Other files outside the fix"];
  return `${table(head, rows)}\n\nThe costs are means per task. The files are totals.`;
}

const mean = (list, value) => list.reduce((sum, item) => sum + value(item), 0) / list.length;

/** Two Markdown tables. What started from a reference contract is never added to what started from a request. */
export function report(attempts) {
  const [own, helped] = ["request", "reference"].map((from) => attempts.filter((attempt) => attempt.from === from));
  const ofOwn = (name, counts) => [name, share(own, counts), "–"];
  const ofBoth = (name, measure) => [name, measure(own), measure(helped)];
  const reviews = (list) => list.flatMap((attempt) => attempt.review ?? []);
  const results = [
    ofBoth("Tasks", (list) => list.length),
    ofOwn("Replies in prose, which took one more click", (attempt) => attempt.wasProse),
    ofOwn("Replies read as a contract", (attempt) => attempt.reply === "contract"),
    ofOwn("Usable contracts", (attempt) => attempt.usable),
    ofOwn("Usable, with nothing extra", (attempt) => attempt.usable && !attempt.extra.length),
    ofBoth("Tasks that were rehearsed", (list) => share(list, (attempt) => attempt.trials.length)),
    ofBoth("Failed rehearsals that a repair made pass", (list) =>
      share(failedFirst(list), ({ trials }) => trials.at(-1).passed),
    ),
    ofBoth("WRITE steps whose proposal applied", (list) => share(list.flatMap(writesOf), (write) => write.applied)),
    ofBoth("Tasks whose check passed", (list) => share(list, (attempt) => attempt.passed)),
    ofBoth("Reviews with an opinion", (list) => share(reviews(list), (review) => review.judged)),
    ofBoth("Reviews that agree with the check", (list) => share(reviews(list), (review) => review.right)),
    ofBoth("Writes outside the contract", (list) => list.flatMap((attempt) => attempt.outside).length),
  ];
  return [
    table(["Measure", "From the request", "From a reference contract"], results),
    table(
      ["Mean per step", "Steps", "Faults", "Requests", "Input tokens", "Output tokens"],
      [...costs(own, ""), ...costs(helped, ", reference")],
    ),
  ].join("\n\n");
}

const failedFirst = (attempts) => attempts.filter(({ trials }) => trials[0]?.passed === false);

const writesOf = (attempt) => attempt.writes;

function costs(attempts, suffix) {
  const byKind = Map.groupBy(
    attempts.flatMap((attempt) => attempt.steps),
    (step) => step.kind,
  );
  return [...byKind].map(([kind, steps]) => {
    const usual = (key) => mean(steps, (step) => step.usage?.[key] ?? 0);
    const tokens = ["inputTokens", "outputTokens"].map((key) => Math.round(usual(key)));
    const faults = steps.filter((step) => step.fault).length;
    return [kind + suffix, steps.length, faults, usual("iterations").toFixed(1), ...tokens];
  });
}

const share = (list, counts) => (list.length ? `${list.filter(counts).length} of ${list.length}` : "–");

const table = (head, rows) => [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
