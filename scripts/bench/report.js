// A row is `{name, value, unit}`, with perhaps a `baseline` that is described by `against`, and one target:
// `ratio` (at most this times the baseline), `under` or `atMost`.

function holds({ value, baseline, ratio, under, atMost }) {
  if (ratio !== undefined) return value <= ratio * baseline;
  if (under !== undefined) return value < under;
  return atMost === undefined ? undefined : value <= atMost;
}

export function tableOf(rows) {
  const heading = ["Figure", "Measured", "Baseline", "Ratio", "Target", "Holds"];
  return [heading, heading.map(() => "---"), ...rows.map(cellsOf)]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

function cellsOf(row) {
  const { name, value, unit = "", baseline, against, ratio, under, atMost } = row;
  const amount = (number) => `${rounded(number, 3)} ${unit}`.trim();
  const targets = [
    ratio !== undefined && `≤ ${ratio}x`,
    under !== undefined && `< ${amount(under)}`,
    atMost !== undefined && `≤ ${amount(atMost)}`,
  ];
  return [
    name,
    amount(value),
    baseline === undefined ? "" : `${amount(baseline)}, ${against}`,
    baseline ? `${rounded(value / baseline, value < baseline ? 2 : 3)}x` : "",
    targets.find(Boolean) || "",
    { true: "yes", false: "**no**" }[holds(row)] ?? "",
  ];
}

const rounded = (number, digits) => number.toLocaleString("en", { maximumSignificantDigits: digits });
