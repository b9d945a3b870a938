import { fileChangeOf } from "../../contract/revision.ts";
import type { Briefing, Wording } from "../prompts/types.ts";
import { despiteEnvelope, wholeAgain } from "../prompts/wording.ts";

/** Asks a model without tools for JSON or a code block. */
export const forText: Wording = {
  canRead: false,
  inspect(brief) {
    const [command] = brief.overview?.scripts ?? [];
    const checks = command ? `${JSON.stringify([{ command }])}, unless only a document changes` : "[]";
    const kinds =
      'kind: "edit" if the developer wants any file written, changed or fixed, however they word it. "explain" if they ' +
      `only want to be told something, as in a review.${scriptsToTry(brief).length ? ' "test" if they say only that tests fail.' : ""}`;
    return (
      `Reply with one line of JSON. ${brief.step.contractOnly ? "Plan" : `${kinds}\nFor explain, give the answer. For edit, plan`} the request.${wholeAgain(brief)} ` +
      "findings: in one sentence, the code that matters and what is wrong with it or missing. goal: a few words. files: only the files that must " +
      "change, each with its path, its action (edit, create, delete, move with from, or generate with command) and the change, in words. " +
      `To rename a word all over a file, add replace. checks: ${checks}.`
    );
  },
  write(brief, change) {
    const { step, revision, target } = brief;
    if (target?.form === "choice") return `The change in ${step.path}: ${change}\n${writeForm(brief)}`;
    // Offered a way out, a small model finds a short passage right as it is.
    if (target?.form === "passage")
      return `The code shown must change to do the request.${change && ` The plan: ${change}`}\n${writeForm(brief)}`;
    const isDeletion = fileChangeOf(revision, step.path ?? "")?.action === "delete";
    const deletion = isDeletion ? ' To delete it, say "DELETE FILE".' : "";
    const say = target?.form === "blocks" ? "give no edits and the note" : "say";
    return [
      `If ${step.path} is right already, ${say} "NO CHANGE". If the change belongs elsewhere, ${say} "OTHER FILE path: why".${deletion}`,
      `Otherwise do the request in ${step.path}${despiteEnvelope(brief)}.${change && ` The plan: ${change}`}`,
      `${target?.exists ? "Whatever works now must still work. " : ""}${writeForm(brief)}`,
    ].join("\n");
  },
  diagnose: "Reply with one line of JSON.",
};

/** The project's scripts, of which a model without tools may ask for one before it plans. */
export const scriptsToTry = ({ mayTry, step, overview }: Briefing) =>
  (mayTry && step.kind === "INSPECT" && !step.contractOnly && overview?.scripts) || [];

/** How a model without tools gives its write. */
export function writeForm({ target }: Briefing): string {
  if (target?.form === "choice") {
    const list = target.passages.map(({ label }, at) => `${at + 1}. ${label}`).join("\n");
    return `In which part of the file must it be made?\n${list}\n0. Elsewhere, or in several parts\nReply with JSON: {"passage": its number}.`;
  }
  if (target?.form === "passage") {
    const { name } = target.unit;
    return `Reply with the whole updated ${name ? `function ${name}` : "code shown"} in one code block. Do not explain.`;
  }
  if (target?.form !== "blocks") {
    return `Reply with the whole ${target?.exists ? "updated" : "new"} file in one code block. Do not explain.`;
  }
  return (
    "Reply with one line of JSON, with as few edits as will do. To change code: search (lines copied exactly from the " +
    "file) and replace (those lines, changed). To add code: before (an existing line, copied exactly) and insert " +
    "(the new code to put above it, written like its neighbours)."
  );
}
