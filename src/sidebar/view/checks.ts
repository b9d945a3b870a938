import type { Basis } from "../../task/events.ts";
import { describeEvidence } from "../../task/markdown.ts";
import { type Check, type CheckStatus, changedAfter, checksOf, isCurrent, isImplemented } from "../../task/progress.ts";
import { roundAfter } from "../../task/rehearsal.ts";
import { inForce, isFinished, type Step, shownRevision, type Task } from "../../task/state.ts";
import type { Row, Section, Tone } from "../protocol.ts";
import { action, asking, report } from "./buttons.ts";
import { routeOf, type TaskFacts } from "./facts.ts";
import { named, present } from "./labels.ts";

const looks: Record<CheckStatus, [icon: string, tone: Tone]> = {
  pending: ["circle-large-outline", "plain"],
  running: ["loading", "active"],
  passed: ["pass-filled", "good"],
  failed: ["error", "bad"],
  stale: ["history", "warning"],
};

export function checksSection(facts: TaskFacts): Section | undefined {
  const { task, disk } = facts;
  const revision = shownRevision(task);
  if (!revision) return undefined;
  const checks = checksOf(task, disk);
  return {
    title: "Checks",
    badge: revision.checkMode === "DEVELOPER_RUN" ? undefined : revision.checkMode,
    open: true,
    rows: checks.map((check, index) => checkRow(facts, check, index)),
    note: !checks.length
      ? "The contract has no checks, so its outcome cannot be PASS."
      : facts.mayRunCommands && revision.checkMode !== "AGENT_RUN"
        ? "The model is not offered run_commands, because this contract's Check mode is not AGENT_RUN."
        : undefined,
  };
}

function checkRow(facts: TaskFacts, { text, command, status, evidence, stopped }: Check, index: number): Row {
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
  const correct = (path: string) => action(`Correct ${path}`, { type: "authorize", route: routeOf(facts), path });
  return {
    label: command ?? text,
    literal: command !== undefined,
    icon,
    tone,
    status: status !== "pending" ? status : stopped ? "stopped" : command === undefined ? "manual" : "not run",
    note: present([why, evidence && describeEvidence(evidence), evidence?.note]).join(": ") || undefined,
    output: status === "failed" ? evidence?.output?.trim() : undefined,
    tools: present([
      action("Run", { type: "runChecks", index }, "play"),
      { ...edit, icon: "edit" },
      isImplemented(task) && { ...report(index, true), icon: "check" },
      isImplemented(task) && { ...report(index, false), icon: "close" },
    ]),
    actions: status === "failed" ? inForce(task)?.files.map(correct) : undefined,
  };
}

export function whyStale({ task, disk }: TaskFacts, basis: Basis): string {
  const changed = changedAfter(task, disk, basis);
  if (!changed) return "The project could not be compared with this result";
  return `${changed.length ? named(changed) : "The command"} changed after this result`;
}

const opinions = { met: ["check", "good"], "not met": ["close", "bad"], unclear: ["question", "warning"] } as const;

export function reviewSection({ task, disk }: TaskFacts): Section | undefined {
  const { review } = task;
  if (!review) return undefined;
  const fresh = isCurrent(task, disk, review);
  const isRead = review.criteria.some(({ opinion }) => opinion !== "unclear");
  return {
    title: "The model's review",
    badge: fresh ? review.verdict : "stale",
    open: fresh,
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
  const step = task.steps.findLast(({ kind }) => kind === "DIAGNOSE");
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
    paragraphs: [{ text, markdown: true }],
    note: "The model's explanation.",
  };
}
