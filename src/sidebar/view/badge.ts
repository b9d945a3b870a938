import type { JobKind } from "../../task/job-kinds.ts";
import { awaitedJob, stepOf } from "../../task/jobs.ts";
import { phaseOf } from "../../task/phase.ts";
import { outcomeOf } from "../../task/progress.ts";
import type { Outcome, StepKind } from "../../task/values.ts";
import type { TaskView, Tone } from "../protocol.ts";
import type { TaskFacts } from "./facts.ts";

const tones: Record<Outcome, Tone> = {
  PASS: "good",
  FAIL: "bad",
  BLOCKED: "warning",
  PARTIAL: "warning",
  "READY FOR CHECK": "plain",
};

const doing: Partial<Record<JobKind | StepKind, string>> = {
  INSPECT: "PLANNING",
  WRITE: "DRAFTING",
  DIAGNOSE: "DRAFTING",
  VALIDATE: "REVIEWING",
  trial: "REHEARSING",
  check: "CHECKING",
  commit: "COMMITTING",
};

const resting = {
  manual: "WAITING",
  request: "STOPPED",
  reply: "ANSWERED",
  approval: "PLANNED",
  files: "APPROVED",
  drafts: "DRAFTED",
  review: "APPLIED",
  checks: "APPLIED",
};

/** What is running, or else the outcome, or else where the task stands. */
export function badgeOf({ task, disk, live }: TaskFacts): TaskView["badge"] {
  const phase = phaseOf(task);
  if (live.questions.length) return { text: "WAITING", tone: "warning" };
  if (phase === "working") {
    const { id, kind = "session" } = awaitedJob(task) ?? {};
    return { text: doing[stepOf(task, id)?.kind ?? kind] ?? "RUNNING", tone: "active" };
  }
  const outcome = outcomeOf(task, disk);
  const isOverdue = phase === "finished" && outcome === "READY FOR CHECK";
  if (outcome && !isOverdue) return { text: outcome, tone: tones[outcome] };
  if (phase !== "finished") return { text: resting[phase], tone: "plain" };
  return { text: task.commit ? "COMMITTED" : task.acceptance ? "ACCEPTED" : "ABANDONED", tone: "plain" };
}
