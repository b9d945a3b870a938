import type { Line } from "../markdown/lines.ts";

const OUTCOMES = [
  "READY FOR REVIEW",
  "READY",
  "BLOCKED",
  "DECOMPOSITION REQUIRED",
  "AMENDMENT REQUIRED",
  "SEPARATE TASK",
  "CLARIFICATION",
  "CORRECTION",
  "LOCAL ADAPTATION",
] as const;

export interface Headline {
  outcome: (typeof OUTCOMES)[number];
  /** The sentence after the outcome, or the outcome when it stands alone. */
  text: string;
}

/** The outcome that a line announces. "Ready to help" and "Blocked users can't log in" announce none. */
export function headlineOf(line: Line): Headline | undefined {
  const [start = "", words = ""] = HEADLINE.exec(line.text) ?? [];
  const outcome = OUTCOMES.find((known) => known === words.toUpperCase().replaceAll("_", " "));
  const shouted = words === words.toUpperCase();
  const rest = line.text.slice(start.length);
  const mark = /^ ?(?:[—–]|-{1,2}(?= )|([:：.!]|$))/.exec(rest);
  if (!outcome || !mark || (!shouted && (mark[1] !== undefined || line.kind === "item"))) return undefined;
  const sentence = rest.slice(mark[0].length).replaceAll("**", "").trim();
  return { outcome, text: (/^`[^`]*`$/.test(line.text) ? sentence.slice(0, -1) : sentence) || outcome };
}

const HEADLINE = new RegExp(
  `^[^\\p{L}\\d]{0,8}(?:(?:outcome|status|result)[*:： ]{1,6})?(${OUTCOMES.join("|").replaceAll(" ", "[ _]")})[*_\`]{0,3}`,
  "iu",
);
