import * as z from "zod";
import { firstChars } from "../../text/cutting.ts";
import type { Edit } from "../../text/edits.ts";
import { isOneLine, looseFile, ONE_LINE } from "./contract.ts";
import { isFields, listed, Malformed, PATH_KEY, parsed, renamed, shaped } from "./json.ts";

const edit = z.strictObject({
  old_text: z.string().describe("Copied exactly; occurs once in the file, unless replace_all"),
  new_text: z.string(),
  replace_all: z.boolean().optional(),
});

export const writeInput = z.strictObject({
  edits: z.array(edit).optional(),
  content: z.string().optional().describe("The file's whole new text, in place of edits"),
  delete: z.boolean().optional(),
  summary: z.string().optional(),
});

/** For a session that answers comments. */
export const answeringInput = writeInput.extend({
  answers: z.array(z.string()).describe("For each comment in order, a sentence or two for the developer"),
});

/** A call's `answers`, and the call without them. */
export function splitAnswers(input: unknown): { answers: string[]; write: unknown } {
  const call = parsed(input);
  if (!isFields(call)) return { answers: [], write: call };
  const { answers, ...write } = call;
  const textOf = (each: unknown) => (isFields(each) ? (each.answer ?? each.text ?? "") : each);
  return { answers: listed(answers ?? []).map((each) => String(textOf(each) ?? "")), write };
}

/** Whether a call of `propose_write` asks for nothing, as when it only answers a question. */
export function isEmptyWrite(input: unknown): boolean {
  const call = looseWrite.safeParse(input).data;
  return call !== undefined && !call.edits.length && !call.delete && !call.content;
}

export const changesInput = z.object({
  reason: z.string(),
  files: z.array(z.object({ path: z.string(), change: z.string() })),
});

const otherChecks = z.array(z.object({ wrong: z.string(), instead: z.string().trim().refine(isOneLine, ONE_LINE) }));

/** A diagnosis or a review may also find that a check is at fault. */
export const findingsInput = changesInput.extend({
  checks: otherChecks
    .optional()
    .describe(
      "Only where a check's command is itself mistaken: that command, and one to run instead. The developer decides",
    ),
});

/** The schema for a model without tools. A small model may repeat itself for ever unless the list has a limit. */
export const changesSchema = changesInput.extend({ files: changesInput.shape.files.max(5) });

/** What a reply asks to be done with its step's file. */
export type Write = { summary?: string } & ({ edits: Edit[] } | { content: string } | { delete: true });

const NAMES = {
  path: PATH_KEY,
  old_text: /^(?:old_?(?:text|string|str)?|search|find)$/i,
  new_text: /^(?:new_?(?:text|string|str)?|replace(?:ment)?)$/i,
  replace_all: /^replaceAll$/,
  content: /^(?:contents|file_text|new_content)$/,
  summary: /^(?:description|explanation)$/,
};

// No path is asked for, but models add one out of habit.
const path = z.string().optional();

const looseWrite = z.preprocess(
  (given) => {
    const call = renamed(given, NAMES);
    if (!isFields(call)) return call;
    const { old_text, new_text, replace_all, edits, ...rest } = call;
    const loose = old_text === undefined && new_text === undefined ? [] : [{ old_text, new_text, replace_all }];
    const all = [...loose, ...listed(edits).map((each) => renamed(each, NAMES))];
    // Some models fill in every field, so ignore an edit whose fields are all empty.
    return { ...rest, edits: all.filter((each) => !isFields(each) || Object.values(each).some(Boolean)) };
  },
  writeInput.extend({ path, edits: z.array(edit.extend({ path })) }),
);

// This gives no example, since a small model would copy its placeholders into the file.
const forms =
  "Call propose_write again with exactly one of edits (a list of old_text and new_text), content and delete.";

/** All of a reply's calls of `propose_write` as one write, with the paths that they name. Throws the remedy. */
export function readWrite(inputs: unknown[]): { write: Write; paths: string[] } {
  const calls = inputs.map((input) => shaped(looseWrite, input, forms));
  const edits = calls.flatMap((call) => call.edits);
  const deletes = calls.some((call) => call.delete);
  // Beside edits or a deletion, an empty `content` is just an unused field. It does not ask to empty the file.
  const isMeant = (text?: string): text is string =>
    edits.length || deletes ? Boolean(text?.trim()) : text !== undefined;
  const contents = [...new Set(calls.map((call) => call.content).filter(isMeant))];
  const given = [...contents.map(() => "content"), ...(edits.length ? ["edits"] : []), ...(deletes ? ["delete"] : [])];
  if (given.length !== 1) throw new Malformed(`You gave ${given.join(" and ") || "no change"}. ${forms}`);

  const summary = firstChars([...new Set(calls.flatMap((call) => call.summary || []))].join(" "), 500) || undefined;
  const [content] = contents;
  return {
    write: { summary, ...(deletes ? { delete: true } : content === undefined ? { edits } : { content }) },
    paths: [...calls, ...edits].flatMap((part) => part.path || []),
  };
}

const looseChanges = changesInput.extend({
  files: z.preprocess((files) => listed(files ?? []), z.array(looseFile)).default([]),
  checks: z.preprocess((checks) => listed(checks ?? []), otherChecks).optional(),
});

export type Changes = z.infer<typeof looseChanges>;

/** All of a reply's calls of `request_changes` as one. Throws the remedy. */
export function readChanges(inputs: unknown[]): Changes {
  const calls = inputs.map((input) => shaped(looseChanges, input, "Call request_changes again with reason and files."));
  const checks = calls.flatMap((call) => call.checks ?? []).filter(({ instead }) => instead);
  const reason = calls.map((call) => call.reason).join("\n");
  return { reason, files: calls.flatMap(({ files }) => files), ...(checks.length > 0 && { checks }) };
}
