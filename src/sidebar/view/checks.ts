import { describeEvidence } from "../../task/markdown.ts";
import {
  CHANGING,
  type Check,
  type CheckStatus,
  changedAfter,
  changedUnderCheck,
  checksOf,
  isImplemented,
} from "../../task/progress.ts";
import { isReviewCurrent, roundAfter } from "../../task/rehearsal.ts";
import { isFinished, isUnderTcaf, type Step, shownRevision, type Task } from "../../task/state.ts";
import type { Evidence } from "../../task/values.ts";
import type { Action, Row, Section, Tone } from "../protocol.ts";
import { action, asking, report } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { describeResult, literal, named, present } from "./labels.ts";

const looks: Record<CheckStatus, [icon: string, tone: Tone]> = {
  pending: ["circle-large-outline", "plain"],
  running: ["loading", "active"],
  passed: ["pass-filled", "good"],
  failed: ["error", "bad"],
  inconclusive: ["question", "warning"],
  stale: ["history", "warning"],
};

export function checksSection(facts: TaskFacts): Section | undefined {
  const { task, disk } = facts;
  const revision = shownRevision(task);
  if (!revision) return undefined;
  const checks = checksOf(task, disk);
  const { format } = revision.contract;
  const passed = checks.filter(({ status }) => status === "passed").length;
  // The card names the commands. Anything else about a check is only here.
  const needsLook = ({ command, status }: Check) =>
    status === "pending" ? !command || revision.checkMode === "CI" : status !== "passed";
  const note = !checks.length
    ? "The contract has no checks, so its outcome cannot be PASS."
    : facts.mayRunCommands && revision.checkMode !== "AGENT_RUN"
      ? "The model is not offered run_commands, because this contract's Check mode is not AGENT_RUN."
      : undefined;
  return {
    title: "Checks",
    badge: present([
      revision.checkMode !== "DEVELOPER_RUN" && revision.checkMode,
      passed ? `${passed} of ${checks.length} passed` : `${checks.length}`,
    ]).join(" · "),
    open: !isFinished(task) && (note !== undefined || checks.some(needsLook)),
    rows: present<Row>([
      format && { label: format, literal: true, icon: "wand", tone: "plain", status: "formats the drafts" },
      ...checks.map((check, index) => checkRow(facts, check, index)),
    ]),
    note,
  };
}

export function checkRow(facts: TaskFacts, { text, command, status, evidence, stopped }: Check, index: number): Row {
  const { task } = facts;
  const [icon, tone] = looks[status];
  const why =
    status === "stale" && evidence
      ? whyStale(facts, evidence)
      : stopped && evidence && "Stopped. The earlier failure stands";
  const edit = asking(
    command ? "Change the command" : "Set a command",
    { type: "editCheck", index, command: "" },
    "command",
    "The exact command to run",
    { value: command },
  );
  return {
    label: command ?? text,
    literal: command !== undefined,
    icon,
    tone,
    status: status !== "pending" ? status : stopped ? "stopped" : command === undefined ? "manual" : "not run",
    note:
      present([
        why,
        evidence && (evidence.how === "run" ? describeResult(evidence) : describeEvidence(evidence)),
        evidence?.note,
      ]).join(": ") || undefined,
    output: status === "failed" || status === "inconclusive" ? evidence?.output?.trim() : undefined,
    tools: present([
      action("Run", { type: "runChecks", index }, "play"),
      { ...edit, icon: "edit" },
      isImplemented(task) && { ...report(index, true), icon: "check" },
      isImplemented(task) && { ...report(index, false), icon: "close" },
    ]),
    actions: status === "failed" ? undefined : evidence && outputButtons(evidence, index),
  };
}

function outputButtons(evidence: Evidence, index: number): Action[] | undefined {
  const [unmarked, marked = []] = [changedUnderCheck(evidence), evidence.markedOutputs];
  if (unmarked.length) return [markAsOutput(evidence, index)];
  return marked.length
    ? [action(`Unmark ${named(marked)}`, { type: "markOutputs", index, isOutput: false })]
    : undefined;
}

export const markAsOutput = (evidence: Evidence, index: number) =>
  action(`Mark ${named(changedUnderCheck(evidence))} as its output`, { type: "markOutputs", index, isOutput: true });

/** Whether the files that voided a pass also changed in the run before it, so that another run would not help. */
export function changesEveryRun(task: Task, evidence: Evidence): boolean {
  const earlier = new Set(task.evidence.filter(({ command }) => command === evidence.command).at(-2)?.changedInRun);
  const changed = changedUnderCheck(evidence);
  return changed.length > 0 && changed.every((path) => earlier.has(path));
}

export function whyStale({ task, disk }: TaskFacts, evidence: Evidence): string {
  const { command = "", hashes } = evidence;
  const check = command.length > 60 || command.includes("\n") ? "the check" : literal(command);
  const unmarked = changedUnderCheck(evidence);
  if (changesEveryRun(task, evidence)) return `${named(unmarked)} changes each time that ${check} runs`;
  const meanwhile = [...Object.keys(hashes).filter((path) => hashes[path] === CHANGING), ...unmarked];
  if (meanwhile.length) return `${named(meanwhile)} changed while ${check} ran`;
  const changed = changedAfter(task, disk, evidence);
  if (!changed) return "The project could not be compared with this result";
  return `${changed.length ? named(changed) : "The command"} changed after this result`;
}

const opinions = { met: ["check", "good"], "not met": ["close", "bad"], unclear: ["question", "warning"] } as const;

export function reviewSection({ task, disk }: TaskFacts): Section | undefined {
  const { review } = task;
  if (!review) return undefined;
  const fresh = isReviewCurrent(task, disk);
  const isRead = review.criteria.some(({ opinion }) => opinion !== "unclear");
  return {
    title: isUnderTcaf(task) ? "The model's review" : "Second opinion",
    badge: fresh ? review.verdict && `says ${review.verdict}` : "stale",
    open: fresh && !isFinished(task),
    paragraphs: isRead ? [] : [{ text: review.text, markdown: true }],
    rows: (isRead ? review.criteria : []).map(({ text, opinion, note }) => {
      const [icon, tone] = opinions[opinion];
      return { label: text, icon, tone, status: opinion, note };
    }),
    note: "This is the model's opinion. Only the checks decide the outcome.",
  };
}

/** The step in which Fix found the cause, until a check has run again. No other section repeats its words. */
export function shownDiagnosis(task: Task): Step | undefined {
  const step = task.steps.findLast(({ kind, isRequest }) => kind === "DIAGNOSE" && !isRequest);
  // A rehearsal tells its own diagnoses.
  if (task.trials.some((trial) => roundAfter(task, trial).diagnosis === step)) return undefined;
  return !step?.text || step.at < (task.evidence.at(-1)?.at ?? "") || isFinished(task) ? undefined : step;
}

export function diagnosisSection({ task }: TaskFacts): Section | undefined {
  const text = shownDiagnosis(task)?.text;
  if (!text) return undefined;
  return {
    title: "What is wrong",
    open: true,
    leads: true,
    paragraphs: [{ text, markdown: true }],
    note: "The model's explanation.",
  };
}
