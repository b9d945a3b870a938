import { definedIn } from "./definitions.ts";
import { withEndings } from "./lines.ts";
import { CONTINUES, endOf, FUNCTION, indentOf, LEADS } from "./outline/indentation.ts";

// A small model cannot say an edit exactly, but it can give a function back whole.

/** Lines of a file, from 1, that can be rewritten by themselves. */
export interface Unit {
  first: number;
  last: number;
  text: string;
  /** What it defines, if it is a definition. */
  name?: string;
}

const MOST_CHARACTERS = 1500;

/** The file's functions, and the runs of statements between them. What is too long is split into what it holds. */
export function unitsOf(text: string): Unit[] {
  const lines = withEndings(text, "\n").split("\n");
  const textOf = (from: number, to: number) => lines.slice(from, to).join("\n");
  const units: Unit[] = [];

  function split(from: number, to: number): void {
    let run: Unit | undefined;
    for (let start = from; start < to; ) {
      if (!lines[start]?.trim()) {
        start++;
        continue;
      }
      // Comments and decorators go with what follows them.
      let head = start;
      while (head < to - 1 && LEADS.test(lines[head] ?? "") && lines[head + 1]?.trim()) head++;
      const end = endOf(lines, head, to);
      const [own, header = ""] = [textOf(start, end), lines[head]];
      const name = definedIn(header) ?? /([\w$]+)\s*[:=]\s*(?:async )?function/.exec(header)?.[1];
      const isFunction =
        end - head > 1 ? Boolean(name) || FUNCTION.test(header) : Boolean(name) && FUNCTION.test(header);
      if (own.length > MOST_CHARACTERS) {
        if (end - head > 1) split(head + 1, end);
        run = undefined;
      } else if (run && !isFunction && textOf(run.first - 1, end).length <= MOST_CHARACTERS / 2) {
        Object.assign(run, { last: end, text: textOf(run.first - 1, end) });
      } else if (!CONTINUES.test(header)) {
        const unit = { first: start + 1, last: end, text: own, name: isFunction ? name : undefined };
        units.push(unit);
        run = isFunction ? undefined : unit;
      }
      start = end;
    }
  }
  split(0, lines.length);
  return units;
}

/** The whole text, with LF line endings, with `rewritten` instead of the unit or after it, and indented as that is. */
export function spliced(text: string, unit: Unit, rewritten: string, where: "instead" | "after" = "instead"): string {
  const was = unit.text.split("\n");
  const is = indentedLike(
    was,
    withEndings(rewritten, "\n")
      .replace(/^\n+|\s+$/g, "")
      .split("\n"),
  );
  // A model seldom repeats the comment or the decorator above a function, and does not mean to remove it.
  const lead = was.slice(
    0,
    Math.max(
      0,
      was.findIndex((line) => !LEADS.test(line)),
    ),
  );
  const kept = where === "after" ? [...was, ""] : LEADS.test(is[0] ?? "") ? [] : lead;
  return withEndings(text, "\n")
    .split("\n")
    .toSpliced(unit.first - 1, was.length, ...kept, ...is)
    .join("\n");
}

/** A model often turns tabs into spaces, and moves a nested function to the margin. */
function indentedLike(was: string[], given: string[]): string[] {
  const widths = given.filter((line) => /^ +[^\s*]/.test(line)).map((line) => indentOf(line).length);
  const usesTabs = was.some((line) => line.startsWith("\t")) && !given.some((line) => line.startsWith("\t"));
  const tab = " ".repeat(widths.reduce((all, width) => greatestDivisor(all, width), 0) || 4);
  const lines = usesTabs ? given.map((line) => line.replace(/^ +/, (spaces) => spaces.replaceAll(tab, "\t"))) : given;
  const [wanted, first] = [indentOf(was[0] ?? ""), indentOf(lines[0] ?? "")];
  const missing = wanted.startsWith(first) ? wanted.slice(first.length) : "";
  // Sometimes it is only the first line that has lost its indentation.
  const kept = lines.slice(1).filter((line) => line.trim() && was.some((old) => old.trim() === line.trim()));
  const isOnlyFirst = kept.length > 0 && kept.every((line) => was.includes(line));
  return lines.map((line, at) => (line.trim() && (at === 0 || !isOnlyFirst) ? missing + line : line));
}

const greatestDivisor = (one: number, other: number): number => (other ? greatestDivisor(other, one % other) : one);
