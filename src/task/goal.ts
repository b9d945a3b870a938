import { goesToDrafts, onlyDraft } from "./asking.ts";
import { batchOf, filesToDraft, isFileByFile, waitingDrafts } from "./drafts.ts";
import type { Intent } from "./intents.ts";
import { checksOf } from "./progress.ts";
import { testFileOf } from "./proof.ts";
import { openTrial } from "./rehearsal.ts";
import { type Disk, isUnderTcaf, type Task } from "./state.ts";
import type { GoalName, Route } from "./values.ts";
import { whyNot } from "./why-not.ts";

/**
 * All that one click asked for. Its parts are carried out in this order, until one goes wrong. Only its name is stored,
 * with each of its jobs, so nothing starts again after a reload.
 */
export interface Goal {
  name: GoalName;
  /** Write the drafts of these steps, and run their commands. Without `keep`, each file stops at its actual diff. */
  apply?: { steps: string[]; keep: boolean };
  /** Answer the comments that have been sent. */
  answer?: boolean;
  /** Draft the next file, or all that are left. With `reuse`, from their earlier changes and with no model. */
  draft?: { route: Route; reuse?: boolean };
  /** Draft all that is left, try the drafts, and repair them at most this many times. With `ifChanged`, a trial that still holds is enough. */
  rehearse?: { rounds: number; ifChanged?: boolean };
  checks?: string[];
  accept?: boolean;
  /** Accept and commit, but only after `PASS`. */
  commit?: boolean;
  /** How many sessions may run at once. It is one until the first of them has read the settings. */
  atOnce: number;
  /** What has been started for this goal so far, each with its job if it has one. */
  started: (Action & { job?: string })[];
}

export type Action =
  | { type: "write"; steps: string[]; keep: boolean }
  | { type: "generate"; step: string; keep: boolean }
  | { type: "draft" | "reuse"; path: string; route: Route }
  | { type: "answer"; path: string }
  | { type: "request" }
  | { type: "trial"; round: number; rounds: number }
  | { type: "diagnose" }
  | { type: "experiments" }
  | { type: "check"; check: string }
  | { type: "accept" | "commit" };

type Wish = Omit<Goal, "atOnce" | "started"> & Partial<Goal>;

/** The goal that a click sets, if it asks for more than a decision. `rounds` is the setting for a rehearsal, unless those are off. */
export function goalOf(task: Task, disk: Disk, intent: Intent, rounds?: number): Goal | undefined {
  const wish = wishOf(task, disk, intent, rounds);
  return wish && { atOnce: 1, started: [], ...wish };
}

function wishOf(task: Task, disk: Disk, intent: Intent, rounds?: number): Wish | undefined {
  const commands = (index?: number) =>
    checksOf(task, disk).flatMap(({ text, command }, at) => (command && at === (index ?? at) ? text : []));
  const route = ("route" in intent && intent.route) || (task.steps.at(-1)?.route ?? "session");
  const afterwards = {
    writeNext: { name: "fileByFile", draft: { route } },
    draftAll: { name: isUnderTcaf(task) ? "fileByFile" : "draftAll", answer: true, draft: { route: "session" } },
    rehearse: { name: "rehearse", answer: true, rehearse: { rounds: rounds ?? 0 } },
    check: { name: "check", checks: commands() },
    accept: { name: "apply", accept: true },
    keep: { name: "apply" },
  } satisfies Record<string, Wish>;

  /** What follows the developer's words on the drafts. A file that was left undrafted stays so. */
  function answering(): Wish {
    if (rounds !== undefined && openTrial(task) && !whyNot(task, disk, { type: "rehearse" }))
      return { ...afterwards.rehearse, rehearse: { rounds, ifChanged: true } };
    if (isFileByFile(task)) return { name: "fileByFile", answer: true };
    return filesToDraft(task).length ? { name: "draftAll", answer: true } : afterwards.draftAll;
  }

  switch (intent.type) {
    case "sendComments":
      return answering();
    case "reply":
      if (!goesToDrafts(task, disk, intent)) return undefined;
      return { ...answering(), started: onlyDraft(task) ? [] : [{ type: "request" }] };
    case "applyAndCommit": {
      const steps = [...new Set(waitingDrafts(task).map(({ step }) => step))];
      return { ...afterwards.check, apply: { steps, keep: true }, commit: true };
    }
    case "apply":
    case "applyAll": {
      const drafts = intent.type === "apply" ? batchOf(task, intent.step) : waitingDrafts(task);
      const steps = [...new Set(drafts.map(({ step }) => step))];
      // TCAF asks for a stop at each actual diff.
      const next = isUnderTcaf(task) ? undefined : (intent.goal ?? (intent.type === "applyAll" ? "keep" : undefined));
      return { ...afterwards[next ?? "keep"], apply: { steps, keep: next !== undefined } };
    }
    case "approve":
    case "keep":
      return intent.goal && afterwards[intent.goal];
    case "draftAll":
    case "rehearse":
      return afterwards[intent.type];
    case "askForTest":
      return testFileOf(task) === undefined ? undefined : afterwards.rehearse;
    // For these three, the click itself takes the first action.
    case "fix":
      return { ...afterwards.draftAll, started: [{ type: "diagnose" }] };
    case "authorize":
      return { ...afterwards.writeNext, started: [{ type: "draft", path: intent.path ?? "", route }] };
    case "reuse":
      if (intent.path === undefined) return { name: "draftAll", draft: { route, reuse: true } };
      return { ...afterwards.writeNext, started: [{ type: "reuse", path: intent.path, route }] };
    case "runChecks":
      return { name: "check", checks: commands(intent.index) };
    default:
      return undefined;
  }
}

export const roundsIn = ({ started }: Goal, type: "trial" | "diagnose") =>
  started.filter((each) => each.type === type).length;
