const asExpected = { wrong: "wrong fails", right: "right passes", install: "install passes" };

/**
 * A row is a `project`, its `faults` by place and case, and its `seconds`. Those are all for the right draft: the check
 * after Apply, and the whole trial in each place.
 */
export function table(rows, places) {
  const titles = places.map((place) => place[0].toUpperCase() + place.slice(1));
  const head = ["Kind", "Project", "Check", ...titles, `Seconds: for real, ${places.join(", ")}`];
  const body = rows.map(({ project, faults, seconds }) => [
    project.kind,
    [...new Set(project.releases.map(({ name, version }) => `${name.split(/[/:]/).at(-1)} ${version}`))].join(", "),
    `\`${project.check}\``,
    ...places.map((place) => resultsIn(faults[place])),
    ["real", ...places].map((key) => seconds[key]?.toFixed(1) ?? "–").join(", "),
  ]);
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...body.map(line)].join("\n");
}

const resultsIn = (faults) =>
  Object.entries(faults)
    .map(([name, fault]) => (fault ? `**${name}: ${fault}**` : asExpected[name]))
    .join("; ");
