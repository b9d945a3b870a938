import { REPLY_FORMS } from "../../tcaf/built-in.ts";
import { isTestPath } from "../../text/tests.ts";
import type { Briefing, Wording } from "./types.ts";

const ANSWERS =
  " Give `answers` too. If a comment only asks something, or you disagree, answer it and make no edit for it. A call may have answers alone.";

/** Asks for a call of the tool that ends the step. */
export const forCalls: Wording = {
  canRead: true,
  inspect: (brief) =>
    "Read-only. Use the tools only for what is not shown above, then call submit_contract, in place of any written " +
    `form.${wholeAgain(brief)} List every file that must change, tests too, in the order of writing. Each is written by someone ` +
    "who sees only it, your contract, the files in its `read` and the drafts that it `needs`. Of a long file they see the " +
    "functions that its change names. Files that need no other are written in parallel. Give checks that can fail on this change, from the project's scripts; a " +
    `change of wording needs none.${testFirst(brief)} ` +
    "Where a file needs only literal replacements, as in a rename, give `replace`, and " +
    "no writer is needed. A file that a tool makes, such as a lock file or a snapshot, gets `generate` and its command.\n" +
    "If the developer asks a question or wants a review, answer in Markdown, with places as `path:line`. " +
    'If you need a decision, reply "BLOCKED — " and your question. If the request is several large or separate tasks, reply ' +
    '"DECOMPOSITION REQUIRED — " and why, then "Proposed steps:" and a numbered list.' +
    (brief.task.approvals.length
      ? ' If the approved contract already covers the message, reply "CLARIFICATION — " and your answer.'
      : ""),
  write(brief, change) {
    const inPart =
      brief.shown[0]?.isWhole === false ? " The file is shown in part: read what else you need, and give edits." : "";
    return `${assignment(brief, change)}\nCall propose_write once, with all of this file's changes.${brief.comments ? ANSWERS : ""}${inPart}`;
  },
  diagnose:
    "Call request_changes once. If the command of a check is mistaken, as with a wrong name or option, give another under checks, but never one that leaves out a failing test.",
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

export const wholeAgain = ({ task }: Briefing) =>
  task.revisions.length ? " Give the whole contract again, with what the developer now asks for." : "";

export const despiteEnvelope = ({ task }: Briefing) =>
  task.source === "built-in" ? "" : ", whatever the envelope says about not implementing";

const assignment = (brief: Briefing, change: string) =>
  `This step implements the contract in ${brief.step.path} alone${despiteEnvelope(brief)}.${
    brief.step.origin?.draft ? " The file is shown with its draft so far, and your edits apply to that text." : ""
  }${change && `\nThe change: ${change}`}`;

const testFirst = ({ overview, shown }: Briefing) =>
  [...(overview?.map ?? []), ...shown.map(({ path }) => path)].some((path) => isTestPath(path)) ||
  overview?.scripts.some((script) => /test/.test(script))
    ? " For a bug or a feature, include a test that fails without the change, and a check that runs it."
    : "";
