import { inWords } from "../../contract/contract.ts";
import { criteriaOf, fileChangeOf } from "../../contract/revision.ts";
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
      return wording.write(brief, changeFor(brief));
    case "VALIDATE":
      return validateRules(brief);
    case "DIAGNOSE":
      return diagnoseRules(brief);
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

function validateRules({ revision }: Briefing): string {
  const criteria = criteriaOf(revision).map((text, i) => `${i + 1}. ${text}`);
  return (
    "Read-only. Review the current files and the checks against each criterion below. Do not write a new contract, " +
    'and claim no result that is not listed. Answer with one line each, as "1. MET — why", "1. NOT MET — why" or ' +
    `"1. UNCLEAR — why", then "Verdict: PASS" or "Verdict: FAIL".\n\n${criteria.join("\n")}`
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
