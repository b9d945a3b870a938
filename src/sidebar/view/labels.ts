import type { FileChange } from "../../contract/contract.ts";
import { describeRun } from "../../task/markdown.ts";
import { firstChars, lastChars } from "../../text/cutting.ts";

export const present = <T>(items: (T | false | undefined | "")[]): T[] => items.filter((item): item is T => !!item);

/** A path in a label. A long one is cut to its end, since the file list has it whole. */
export function literal(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const end = name.length > 34 ? `…${lastChars(name, 34)}` : `…/${name}`;
  return `\`${path.length > 40 ? end : path}\``;
}

export const named = (paths: string[], most = 3) =>
  paths.slice(0, most).map(literal).join(", ") + (paths.length > most ? ` and ${paths.length - most} more` : "");

/** A long command wraps, so each starts with a prompt. */
export const script = (commands: string[]) => commands.map((line) => `$ ${line}`).join("\n");

/** Replacements as the lines of a small diff. */
export function replacementDiff(replace: NonNullable<FileChange["replace"]>): string {
  const marked = (sign: string, text: string) => text.split(/\r?\n/).map((line) => `${sign} ${line}`);
  return replace
    .flatMap((each) => [
      each.wholeWord ? "Every whole word:" : "Everywhere:",
      ...marked("−", each.find),
      ...(each.with ? marked("+", each.with) : []),
    ])
    .join("\n");
}

/** The cases of one test differ only at the end of their names. */
const shortName = (name: string) => (name.length > 100 ? `${firstChars(name, 30)}…${lastChars(name, 70)}` : name);

/** The names of tests, which can hold any character. */
export function testNames(names: string[]): string {
  const shown = names.slice(0, 3).map((name) => `\`${shortName(name.replaceAll("`", "'").replace(/\s+/g, " "))}\``);
  return shown.join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
}

/** A run's result, and what it rests on. */
export const describeResult = (run: Parameters<typeof describeRun>[0]) =>
  `${describeRun(run)}${run.tests ? "" : ". No tests were read, so only the exit code counts"}`;
