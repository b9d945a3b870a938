import { CUT, EXPLAINING_LINES, isFailing, isPassing, LEADING_LINES } from "../../text/failing-lines.ts";

const MARK_COST = CUT.length + 1;
const SHARES = { start: 0.15, end: 0.25, firstFailure: 0.3 };

/** The start, the failing lines and the end, in at most `characters`. Its own result can be shortened again. */
export function shortened(output: string, characters: number): string {
  if (output.length <= characters) return output;
  // A long line is taken in pieces, so that it cannot use up a whole share.
  const longest = Math.floor(Math.max(MARK_COST, Math.min(400, characters / 10)));
  const lines = output.match(new RegExp(`[^\\n]{1,${longest}}[\\udc00-\\udfff]?\\n?|\\n`, "g")) ?? [];
  const kept = new Set<number>();
  let left = characters - MARK_COST;

  /** Takes the lines in this order, until one does not fit. */
  function keep(places: number[], share = 1): void {
    const floor = Math.max(0, left - characters * share);
    for (const at of places) {
      if (kept.has(at)) continue;
      const closedGaps = Number(at === 0 || kept.has(at - 1)) + Number(at === lines.length - 1 || kept.has(at + 1));
      const cost = (lines[at]?.length ?? 0) + (1 - closedGaps) * MARK_COST;
      if (left - cost < floor) return;
      left -= cost;
      kept.add(at);
    }
  }

  const places = [...lines.keys()];
  // A failure costs at least a character, so no more than this many can be kept.
  const failures = places.filter((at) => isFailing(lines[at] ?? "")).slice(0, characters);
  const reports = failures.map((at) => reportAt(lines, at));
  keep(places.toReversed(), SHARES.end);
  keep(places, SHARES.start);
  keep(reports[0] ?? [], SHARES.firstFailure);
  // Every failure is named before the others are explained.
  for (let depth = 0; depth <= LEADING_LINES + EXPLAINING_LINES; depth++)
    keep(reports.flatMap((report) => report[depth] ?? []));
  keep(places.toReversed());

  let text = "";
  let isAfterCut = false;
  let isInLine = false;
  for (const [at, line] of lines.entries()) {
    const isCut = !kept.has(at) || line === CUT;
    if (!isCut) text += line;
    else if (!isAfterCut) text += isInLine ? `\n${CUT}` : CUT;
    isAfterCut = isCut;
    isInLine = !line.endsWith("\n");
  }
  return text;
}

/** A failing line, and then the lines around it that belong to no passing test. */
function reportAt(lines: string[], at: number): number[] {
  const run = (step: number, most: number) => {
    const places: number[] = [];
    for (let next = at + step; places.length < most; next += step) {
      const line = lines[next];
      if (line === undefined || line === CUT || isPassing(line)) break;
      places.push(next);
    }
    return places;
  };
  const after = run(1, EXPLAINING_LINES);
  return [at, ...after.slice(0, LEADING_LINES), ...run(-1, LEADING_LINES), ...after.slice(LEADING_LINES)];
}
