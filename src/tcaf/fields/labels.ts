import type { Line } from "../markdown/lines.ts";

export interface Label {
  name: string;
  known: boolean;
  /** What follows the label on its line. */
  rest: string;
}

export const REQUIRED_FIELDS = names("Task ID|Type|Goal|Inspect|Modify|Allowed|Forbidden|Check mode|Checks|Stop");
export const FILE_FIELDS = names("Modify|Create|Delete");
export const DENYING_FIELDS = names("Forbidden|Do not touch");
/** The fields whose prose has a place in a `Contract`. */
export const TERM_FIELDS: Record<string, "goal" | "findings" | "allowed" | "forbidden"> = {
  Goal: "goal",
  Findings: "findings",
  Allowed: "allowed",
  Forbidden: "forbidden",
};
/** TCAF has no such field. A plain "Format" is left alone, since a contract may well use that for a file's format. */
export const FORMAT_FIELD = "Format command";
export const CONTRACT_FIELDS = [
  ...REQUIRED_FIELDS,
  FORMAT_FIELD,
  ...names("Create|Delete|Findings|Do not touch|Profile|Source of truth|Origin|Expected behavior|Acceptance criteria"),
  ...names("Open decisions|Evidence/reproduction|Title|Concrete changes|Implementation surface|Relevant components"),
  ...names("Data models / schemas / DTOs / configuration|Dependencies / libraries|Test expectations"),
  ...names("Expected developer verification|Scope boundaries|Stop conditions|Supporting evidence"),
];
export const AMENDMENT_FIELDS = names(
  "Requested change|Contract fields changed|Contract fields unchanged|Work already completed|Checks added or repeated|State",
);
const REPLY_FIELDS = names(
  "Next action|Blocked|Needed decision|Proposed steps|Recommended first step|Feature-member tasks|Missing work",
);

const ALIASES: Record<string, string> = {
  "Task ID": "Contract ID",
  Type: "Task type",
  Inspect: "Files to inspect|Inspected",
  Modify: "Files to modify|File to modify|Files to change|Files to edit|Modify files|Modify only",
  Create: "Files to create|File to create|New files|New file",
  Delete: "Files to delete|File to delete",
  "Do not touch": "Don't touch|Do not modify|Don't modify|Do not change|Do not edit",
  Allowed: "Allowed changes",
  Forbidden: "Forbidden changes|Not allowed",
  Checks: "Check",
  "Expected behavior": "Expected behaviour|Expected outcome / behavior|Expected outcome / behaviour",
  "Stop conditions": "Stop condition",
  "Contract fields changed": "Fields changed|Changed fields",
  "Contract fields unchanged": "Fields unchanged|Unchanged fields|Unchanged contract fields",
  "Checks added or repeated": "Checks added",
  "Needed decision": "Needed decisions|Decision needed|Decisions needed",
  "Recommended first step": "Recommended step",
};

const CANONICAL = new Map(
  [...CONTRACT_FIELDS, ...AMENDMENT_FIELDS, ...REPLY_FIELDS].flatMap((name) =>
    [name, ...names(ALIASES[name] ?? name)].map((spelling) => [keyOf(spelling), name] as const),
  ),
);

/** The label that a line starts with, however it is decorated. Whether it opens a field depends on its place. */
export const labelOf = (line: Line) => readLabel(line.text, line.kind === "heading");

export function readLabel(text: string, isTitle = false): Label | undefined {
  const start = ORNAMENT.exec(text)?.[0].length ?? 0;
  const match = LABEL.exec(text.slice(start, start + 120));
  if (!match) return undefined;
  const [whole, open = "", words = "", aside = "", early = "", colon = "", late = ""] = match;
  const known = NEGATION.test(aside) ? undefined : canonicalName(words);
  let rest = text.slice(start + whole.length);
  if (late && (early || !open)) rest = late + rest;
  else if (open && !early && !late && rest.endsWith(open)) rest = rest.slice(0, -open.length);

  if (colon) {
    // "https://x", "C:\x" and "Makefile:12" are no labels.
    if (!known && (open === "`" || (colon === ":" && /^\S/.test(rest)))) return undefined;
  } else if (known && early && /^\s*[-–—]\s/.test(rest)) rest = rest.trimStart().slice(1);
  else if (rest.trim() || !(isTitle || early.length === 2 || (known && /^\p{Lu}/u.test(words)))) return undefined;

  const name = known ?? `${words}${aside}`.trim();
  return known || name.split(" ").length <= 6 ? { name, known: !!known, rest: rest.trim() } : undefined;
}

export function canonicalName(words: string): string | undefined {
  return CANONICAL.get(keyOf(words));
}

/** Words that turn a list of files into files to leave alone. */
export const NEGATION =
  /\b(?:no|not|never|none|nothing|don['’]?t|won['’]?t|except|exclud\w+|without|avoid|leave|keep|unchanged|untouched|forbidden|off.limits|out of scope|read|reference|context|later|future)\b/i;

const ORNAMENT = /^(?:(?:\p{Extended_Pictographic}\uFE0F?){1,2} ?)?(?:\d{1,2}[.)] )?/u;
const LABEL =
  /^(\*\*|__|[*_`])?(?:\d{1,2}[.)] )?(\p{L}(?:[\p{L}\d'’/& -]|_(?=\p{L})){0,50}(?<! ))( ?\([^()]{1,40}\))?(\*\*|__|[*_`])?(?: {0,12}([:：])(\*\*|__|[*_`](?=\s|$))?)?/u;

function keyOf(words: string): string {
  return words.toLowerCase().replace(/[^\p{L}\d]+/gu, "");
}

function names(list: string): string[] {
  return list.split("|");
}
