import { type Headline, headlineOf } from "./fields/headline.ts";
import { FILE_FIELDS, labelOf, REQUIRED_FIELDS } from "./fields/labels.ts";
import { partsNamed, readSections, replyLines, type Section } from "./fields/sections.ts";
import { documentsOf } from "./files/documents.ts";
import type { Line } from "./markdown/lines.ts";
import { itemsOf, partsOf, saysNone } from "./markdown/parts.ts";

export type Reply =
  | { kind: "contract" }
  | { kind: "blocked"; headline: string; reasons: string[]; decisions: string[] }
  | { kind: "decomposition"; headline: string; steps: string[]; recommended?: number }
  | { kind: "plan"; headline: string; steps: string[] }
  | { kind: "amendment"; headline: string }
  | { kind: "separate" | "clarification"; headline: string }
  /** With no `paths`, its list could not be read. */
  | { kind: "files"; headline: string; paths?: string[] }
  | { kind: "unknown" };

/** Tells which kind of reply an INSPECT step gave. The headline decides; without one, the fields do. */
export function parseReply(text: string, operation: string): Reply {
  const lines = replyLines(text);
  const sections = readSections(lines);
  const names = new Set(sections.map((section) => section.name));
  const stated = firstHeadline(lines);
  const outcome = stated?.outcome ?? impliedOutcome(names);
  const headline = stated?.text ?? outcome ?? "";
  const items = (name: string) => itemsOf(partsNamed(sections, name));
  const required = REQUIRED_FIELDS.filter((name) => names.has(name)).length;
  const listsFiles = FILE_FIELDS.some((name) => names.has(name));

  switch (outcome) {
    case "BLOCKED": {
      const reasons = items("Blocked").filter((reason) => reason !== headline);
      return { kind: "blocked", headline, reasons, decisions: items("Needed decision") };
    }
    case "DECOMPOSITION REQUIRED": {
      const steps = stepsOf(lines);
      const recommended = recommendedOf(lines, steps);
      return { kind: "decomposition", headline, steps, ...(recommended < 0 ? {} : { recommended }) };
    }
    case "AMENDMENT REQUIRED":
      return { kind: "amendment", headline };
    case "SEPARATE TASK":
      return { kind: "separate", headline };
    case "CLARIFICATION":
    case "CORRECTION":
    case "LOCAL ADAPTATION":
      // Asked to correct a draft, a model may put this headline over the whole new contract.
      return listsFiles && required >= 8 ? { kind: "contract" } : { kind: "clarification", headline };
  }

  if (operation === "plan" || names.has("Feature-member tasks")) {
    const steps = planSteps(sections, lines);
    return stated || steps.length ? { kind: "plan", headline: headline || "Plan", steps } : { kind: "unknown" };
  }
  if (operation === "bootstrap" || operation === "adopt" || outcome === "READY FOR REVIEW") {
    const paths = documentsOf(text);
    if (paths?.length) return { kind: "files", headline: headline || "Files to write", paths };
    if (operation !== "task" && required < 5) return stated ? { kind: "files", headline, paths } : { kind: "unknown" };
  }
  const isContract = listsFiles
    ? required >= 2 || names.has("Goal") || outcome === "READY"
    : names.has("Goal") && required >= 4;
  return { kind: isContract ? "contract" : "unknown" };
}

/** A headline comes before the fields. Later on, the same words are part of a value. */
function firstHeadline(lines: Line[]): Headline | undefined {
  for (const line of lines) {
    const headline = headlineOf(line);
    if (headline) return headline;
    if (["Task ID", "Goal", "Modify"].includes(labelOf(line)?.name ?? "")) break;
  }
  return undefined;
}

function impliedOutcome(names: Set<string>): Headline["outcome"] | undefined {
  if (names.has("Contract fields changed")) return "AMENDMENT REQUIRED";
  if (names.has("Recommended first step")) return "DECOMPOSITION REQUIRED";
  if (names.has("Modify")) return undefined;
  if (names.has("Proposed steps")) return "DECOMPOSITION REQUIRED";
  return names.has("Needed decision") ? "BLOCKED" : undefined;
}

/** Read from the lines, since a step may carry fields of its own, such as "Goal" and "Modify". */
function stepsOf(lines: Line[]): string[] {
  const labels = lines.map(labelOf);
  const start = labels.findIndex((label) => label?.name === "Proposed steps");
  const end = labels.findIndex((label, at) => at > start && label?.name === "Recommended first step");
  const listed = lines.slice(start + 1, end < 0 ? undefined : end).map(asStep);
  const steps = itemsOf(partsOf(listed).filter((part) => part.depth > 0));
  const inline = labels[start]?.rest ?? "";
  return inline ? [...inline.split(/(?:^| )\d{1,2}[.)] |; /).filter(Boolean), ...steps] : steps;
}

function asStep(line: Line): Line {
  const numbered = line.kind === "text" && /^(?:\*\*)?(?:step \d|\d{1,2}[.)] )/i.test(line.text);
  return numbered ? { ...line, kind: "item" } : line;
}

function recommendedOf(lines: Line[], steps: string[]): number {
  const at = lines.findIndex((line) => labelOf(line)?.name === "Recommended first step");
  const [label, next] = at < 0 ? [] : lines.slice(at, at + 2);
  const inline = label && labelOf(label)?.rest;
  const advice = inline || (next?.text ?? "");
  const indexOf = (number = "") => (Number(number) <= steps.length ? Number(number) - 1 : -1);
  const named = /^\W{0,3}(\d{1,2})(?:$|[.):*]| [-–—(])|\bstep #?(\d{1,2})\b/i.exec(advice);
  if (named) return indexOf(named[1] ?? named[2]);

  const wanted = wordsOf(advice);
  const shares = steps.map((step) => {
    const words = wordsOf(step);
    return [...words].filter((word) => wanted.has(word)).length / Math.max(1, Math.min(words.size, wanted.size));
  });
  const best = shares.reduce((most, share) => Math.max(most, share), 0.6);
  if (shares.includes(best) && shares.indexOf(best) === shares.lastIndexOf(best)) return shares.indexOf(best);
  // Last, since "1." may only number a list of one.
  return !inline && next?.kind === "item" ? indexOf(next.number) : -1;
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\d]+/gu));
}

function planSteps(sections: Section[], lines: Line[]): string[] {
  const listed = (name: string) => itemsOf(partsNamed(sections, name).filter((part) => part.depth > 0));
  const steps = ["Feature-member tasks", "Missing work", "Proposed steps"].flatMap(listed);
  const numbered = lines.filter((line) => line.kind === "item" && !line.indent && line.number);
  return (steps.length ? steps : numbered.map((line) => line.text)).filter((step) => !saysNone(step));
}
