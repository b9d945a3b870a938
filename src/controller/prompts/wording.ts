import { fileChangeOf } from "../../contract/revision.ts";
import { REPLY_FORMS } from "../../tcaf/built-in.ts";
import type { Briefing, Wording } from "./types.ts";

/** Asks for a call of the tool that ends the step. */
export const forCalls: Wording = {
  canRead: true,
  inspect: (brief) =>
    "Read-only. Use the tools only for what is not shown above, then call submit_contract, in place of any written " +
    `form.${wholeAgain(brief)} List every file that must change, tests too, in the order of writing. Each is written by someone ` +
    "who sees only it and your contract. Give checks that can fail on this change, from the project's scripts; a " +
    "change of wording needs none. Where a file needs only literal replacements, as in a rename, give `replace`, and " +
    "no writer is needed. A file that a tool makes, such as a lock file or a snapshot, gets `generate` and its command.\n" +
    "If the developer asks a question or wants a review, answer in Markdown, with places as `path:line`. " +
    'If you need a decision, reply "BLOCKED — " and your question. If the request is several tasks, reply ' +
    '"DECOMPOSITION REQUIRED — " and why, then "Proposed steps:" and a numbered list.' +
    (brief.task.approvals.length
      ? ' If the approved contract already covers the message, reply "CLARIFICATION — " and your answer.'
      : ""),
  write(brief, change) {
    const inPart =
      brief.shown[0]?.isWhole === false ? " The file is shown in part: read what else you need, and give edits." : "";
    return `${assignment(brief, change)}\nCall propose_write once, with all of this file's changes.${inPart}`;
  },
  diagnose: "Call request_changes once.",
};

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

/** For a step that is copied into Cline's own extension, which replies in TCAF's forms and writes the file itself. */
export const byHand: Wording = {
  ...forCalls,
  inspect({ task }) {
    const answer = task.approvals.length
      ? "If the developer's message needs other files, checks or behaviour, answer AMENDMENT REQUIRED; otherwise CLARIFICATION."
      : "Answer in one of the reply forms. A corrected contract is given whole.";
    const forms = task.source === "built-in" ? `\n\n${REPLY_FORMS}` : "";
    return `Read-only. ${answer} Under Modify give exact file paths. Put each check's exact command in backticks.${forms}`;
  },
  write: (brief, change) =>
    `${assignment(brief, change)}\nWrite that file once, touch no other, run no command, then stop. If the contract is not enough, change nothing and start your reply with AMENDMENT REQUIRED.`,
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

const wholeAgain = ({ task }: Briefing) =>
  task.revisions.length ? " Give the whole contract again, with what the developer now asks for." : "";

const despiteEnvelope = ({ task }: Briefing) =>
  task.source === "built-in" ? "" : ", whatever the envelope says about not implementing";

const assignment = (brief: Briefing, change: string) =>
  `This step implements the contract in ${brief.step.path} alone${despiteEnvelope(brief)}.${
    brief.step.origin?.draft ? " The file is shown with its draft so far, and your edits apply to that text." : ""
  }${change && `\nThe change: ${change}`}`;
