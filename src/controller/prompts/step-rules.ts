import { criteriaOf, fileChangeOf } from "../../contract/revision.ts";
import { fileState } from "../../task/state.ts";
import { REPLY_FORMS } from "../../tcaf/built-in.ts";
import type { Briefing } from "./prompt.ts";

/** What a step is to do and how to answer. It comes last in a prompt, since a small model acts on what it read last. */
export function stepRules(brief: Briefing): string {
  return { INSPECT: inspectRules, WRITE: writeRules, VALIDATE: validateRules, DIAGNOSE: diagnoseRules }[
    brief.step.kind
  ](brief);
}

function inspectRules({ step, task, withoutTools, isAnswering, overview }: Briefing): string {
  const isAmending = task.approvals.length > 0;
  if (step.route === "manual" || task.operation !== "task") {
    const answer = isAmending
      ? "If the developer's message needs other files, checks or behaviour, answer AMENDMENT REQUIRED; otherwise CLARIFICATION."
      : "Answer in one of the reply forms. A corrected contract is given whole.";
    const forms = task.source === "built-in" ? `\n\n${REPLY_FORMS}` : "";
    return `Read-only. ${answer} Under Modify give exact file paths. Put each check's exact command in backticks.${forms}`;
  }
  const whole = task.revisions.length ? " Give the whole contract again, with what the developer now asks for." : "";
  if (isAnswering)
    return "Answer the developer's question from the files above, in a few sentences of Markdown. Name the files that you mean.";
  if (withoutTools) {
    const [command] = overview?.scripts ?? [];
    const checks = command ? `${JSON.stringify([{ command }])}, unless only a document changes` : "[]";
    return (
      `Plan the request.${whole} Reply with one line of JSON. findings: in one sentence, the code that matters and what is wrong with it or missing. goal: a few words. files: only the files that must ` +
      "change, each with its path, its action (edit, create or delete) and the change, in words. " +
      `checks: ${checks}.`
    );
  }
  return (
    "Read-only. Use the tools only for what is not shown above, then call submit_contract, in place of any written " +
    `form.${whole} List every file that must change, tests too, in the order of writing. Each is written by someone ` +
    "who sees only it and your contract. Give checks that can fail on this change, from the project's scripts; a " +
    "change of wording needs none.\n" +
    "If the developer only asks a question, answer it in Markdown, with places as `path:line`. " +
    'If you need a decision, reply "BLOCKED — " and your question. If the request is several tasks, reply ' +
    '"DECOMPOSITION REQUIRED — " and why, then "Proposed steps:" and a numbered list.' +
    (isAmending
      ? ' If the approved contract already covers the message, reply "CLARIFICATION — " and your answer.'
      : "")
  );
}

function writeRules(brief: Briefing): string {
  const { step, task, revision, withoutTools } = brief;
  const { change, action } = fileChangeOf(revision, step.path ?? "") ?? {};
  const mending = fileState(task, step.path ?? "").feedback.findLast((note) => note.change)?.change;
  const from = step.origin?.from?.path;
  const wish = [
    action === "delete" && "Delete the file.",
    from && `It has been moved here from ${from}.`,
    mending ?? change,
  ]
    .filter(Boolean)
    .join(" ");
  const despite = task.source === "built-in" ? "" : ", whatever the envelope says about not implementing";
  const what = `This step implements the contract in ${step.path} alone${despite}.${wish && `\nThe change: ${wish}`}`;
  if (step.route === "manual") {
    return `${what}\nWrite that file once, touch no other, run no command, then stop. If the contract is not enough, change nothing and start your reply with AMENDMENT REQUIRED.`;
  }
  const inPart =
    brief.shown[0]?.isWhole === false ? " The file is shown in part: read what else you need, and give edits." : "";
  if (!withoutTools) return `${what}\nCall propose_write once, with all of this file's changes.${inPart}`;
  const deletion = action === "delete" ? ' To delete it, say "DELETE FILE".' : "";
  const say = brief.target?.form === "blocks" ? "give no edits and the note" : "say";
  return [
    `If ${step.path} is right already, ${say} "NO CHANGE". If the change belongs elsewhere, ${say} "OTHER FILE path: why".${deletion}`,
    `Otherwise do the request in ${step.path}${despite}.${wish && ` The plan: ${wish}`}`,
    `${brief.target?.exists ? "Whatever works now must still work. " : ""}${writeForm(brief)}`,
  ].join("\n");
}

/** How a model without tools gives its write. */
export function writeForm({ target }: Briefing): string {
  if (target?.form !== "blocks") {
    return `Reply with the whole ${target?.exists ? "updated" : "new"} file in one code block. Do not explain.`;
  }
  return (
    "Reply with one line of JSON, with as few edits as will do. To change code: search (lines copied exactly from the " +
    "file) and replace (those lines, changed). To add code: before (an existing line, copied exactly) and insert " +
    "(the new code to put above it, written like its neighbours)."
  );
}

function validateRules({ revision }: Briefing): string {
  const criteria = criteriaOf(revision).map((text, i) => `${i + 1}. ${text}`);
  return (
    "Read-only. Review the current files and the checks against each criterion below. Do not write a new contract, " +
    'and claim no result that is not listed. Answer with one line each, as "1. MET — why", "1. NOT MET — why" or ' +
    `"1. UNCLEAR — why", then "Verdict: PASS" or "Verdict: FAIL".\n\n${criteria.join("\n")}`
  );
}

function diagnoseRules({ withoutTools }: Briefing): string {
  const task =
    "Read-only. Find why the work so far fails. A test that says what was asked for is right: then the code is wrong, " +
    "and the test must stay as it is.";
  const fields =
    "reason: the cause, in a sentence or two. files: only the files that must change, each with its path and the " +
    "change, in words. Give none if no file is at fault.";
  return `${task} ${withoutTools ? "Reply with one line of JSON." : "Call request_changes once."} ${fields}`;
}
