import { inWords } from "../../contract/contract.ts";
import { criteriaOf, fileChangeOf } from "../../contract/revision.ts";
import { hasDrafts } from "../../task/drafts.ts";
import { fileState } from "../../task/state.ts";
import type { Briefing } from "./types.ts";
import { byHand } from "./wording.ts";

/** What a step is to do and how to answer. It comes last in a prompt, since a small model acts on what it read last. */
export function stepRules(brief: Briefing): string {
  const { step, task, wording } = brief;
  switch (step.kind) {
    case "INSPECT":
      // TCAF's other operations, such as adopt, always answer in TCAF's written forms.
      return (task.operation === "task" ? wording : byHand).inspect(brief);
    case "WRITE":
      return wording.write(
        brief,
        brief.comments ? `Act on these comments, and change nothing else.\n${brief.comments}` : changeFor(brief),
      );
    case "VALIDATE":
      return validateRules(brief);
    case "DIAGNOSE":
      return step.isRequest ? requestRules(brief) : diagnoseRules(brief);
  }
}

/** What a diagnosis asks for replaces the contract's instruction. */
function changeFor({ step, task, revision }: Briefing): string {
  const { change = "", action, replace } = fileChangeOf(revision, step.path ?? "") ?? {};
  const diagnosed = fileState(task, step.path ?? "").feedback.findLast((note) => note.change)?.change;
  const from = step.origin?.from?.path;
  return [
    action === "delete" && "Delete the file.",
    from && `It has been moved here from ${from}.`,
    diagnosed ?? inWords({ change, replace }).change,
  ]
    .filter(Boolean)
    .join(" ");
}

const ON_DRAFTS =
  " The changes are drafts that are not applied yet, and the tools show the files with them. Before the verdict, give each " +
  'fault in them on a line of its own, as "path:line — what is wrong", with the line number from the diff. Give each hunk ' +
  'that the contract and the developer did not ask for as "path:line — Not asked for: what it does". List no praise.';

function validateRules({ revision, task }: Briefing): string {
  const criteria = criteriaOf(revision).map((text, i) => `${i + 1}. ${text}`);
  return (
    "Read-only. Review the current files and the checks against each criterion below. Do not write a new contract, " +
    'and claim no result that is not listed. Answer with one line each, as "1. MET — why", "1. NOT MET — why" or ' +
    `"1. UNCLEAR — why", then "Verdict: PASS" or "Verdict: FAIL".${hasDrafts(task) ? ON_DRAFTS : ""}\n\n${criteria.join("\n")}`
  );
}

function diagnoseRules({ wording }: Briefing): string {
  const task =
    "Read-only. Find why the work so far fails. A test that says what was asked for is right: then the code is wrong, " +
    "and the test must stay as it is.";
  const fields =
    "reason: the cause, in a sentence or two. files: only the files that must change, each with its path and the " +
    "change, in words. Give none if no file is at fault.";
  return `${task} ${wording.diagnose} ${fields}`;
}

function requestRules({ wording }: Briefing): string {
  return (
    "Read-only. The developer has read the drafts above, and now says what they want. Say which files must change for " +
    `that. Each goes to a writer who sees its draft. ${wording.canRead ? "Call request_changes once." : wording.diagnose} ` +
    "files: each with its path and the change, in words. Name a file outside the contract only if it cannot be done " +
    "without. reason: a sentence for the developer. If they only ask something, give no files, and answer in reason."
  );
}
