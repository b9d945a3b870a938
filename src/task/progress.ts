import { namedChecks } from "../contract/revision.ts";
import type { Evidence, Hashes, Outcome } from "./events.ts";
import {
  type Disk,
  type FileState,
  fileState,
  inForce,
  pendingStep,
  shownRevision,
  type Task,
  taskPaths,
} from "./state.ts";

export type TaskState =
  | "DRAFTING"
  | "BLOCKED"
  | "PROPOSED"
  | "APPROVED"
  | "IMPLEMENTED"
  | "VERIFICATION_PENDING"
  | "VERIFIED"
  | "ACCEPTED"
  | "COMMITTED"
  | "ABANDONED";
export type FileStatus = FileState["status"] | "running" | "proposed";
export type CheckStatus = "pending" | "running" | "passed" | "failed" | "stale";

export interface Check {
  text: string;
  command?: string;
  status: CheckStatus;
  evidence?: Evidence;
}

export function stateOf(task: Task, disk: Disk): TaskState {
  if (task.commit) return "COMMITTED";
  if (task.acceptance) return "ACCEPTED";
  if (task.abandoned) return "ABANDONED";
  if (task.reply?.kind === "blocked" || task.reply?.kind === "decomposition") return "BLOCKED";
  if (!inForce(task)) return shownRevision(task) && pendingStep(task)?.route !== "session" ? "PROPOSED" : "DRAFTING";
  if (!isImplemented(task)) return "APPROVED";
  const checks = checksOf(task, disk);
  if (checks.every((check) => check.status === "pending")) return "IMPLEMENTED";
  return checks.every((check) => check.status === "passed") ? "VERIFIED" : "VERIFICATION_PENDING";
}

/** Computed from the record and the disk alone. An accepted task keeps the outcome that it was accepted with. */
export function outcomeOf(task: Task, disk: Disk): Outcome | undefined {
  if (task.acceptance) return task.acceptance.outcome;
  if (stateOf(task, disk) === "BLOCKED") return "BLOCKED";
  return !task.abandoned && isImplemented(task) ? outcomeSoFar(task, disk) : undefined;
}

export function outcomeSoFar(task: Task, disk: Disk): Outcome {
  const checks = checksOf(task, disk);
  if (checks.some((check) => check.status === "failed")) return "FAIL";
  if (taskPaths(task).some((path) => fileState(task, path).status !== "kept")) return "PARTIAL";
  return checks.length > 0 && checks.every((check) => check.status === "passed") ? "PASS" : "READY FOR CHECK";
}

export const isImplemented = (task: Task) =>
  inForce(task) !== undefined && taskPaths(task).every((path) => isDone(task, path));

export const isDone = (task: Task, path: string) => ["kept", "skipped"].includes(fileState(task, path).status);

export function fileStatus(task: Task, disk: Disk, path: string): FileStatus {
  if (task.authorization?.path === path) return task.authorization.proposal ? "proposed" : "running";
  const { status, writes } = fileState(task, path);
  return status === "written" && disk.get(path) !== writes.at(-1)?.after ? "changed" : status;
}

export function checksOf(task: Task, disk: Disk): Check[] {
  return namedChecks(shownRevision(task)?.contract).map(({ text, command: written }) => {
    const command = task.commands.get(text) ?? written;
    if (task.runningCheck === text) return { text, command, status: "running" };
    const evidence = task.evidence.findLast(({ check }) => check === text);
    if (!evidence || task.cutShort.includes(text)) return { text, command, status: "pending" };
    const fresh = evidence.command === command && isCurrent(task, disk, evidence.hashes);
    return { text, command, evidence, status: !fresh ? "stale" : evidence.passed ? "passed" : "failed" };
  });
}

/** Whether these hashes describe every file of the task as it is now. */
export const isCurrent = (task: Task, disk: Disk, hashes: Hashes) =>
  taskPaths(task).every((path) => hashes[path] === (disk.get(path) ?? null));

/** What stands between the task and an acceptance that needs no reason. */
export const shortfalls = (task: Task, disk: Disk): string[] => [
  ...taskPaths(task)
    .filter((path) => !isDone(task, path))
    .map((path) => `${path} is not written`),
  ...checksOf(task, disk)
    .filter((check) => check.status !== "passed")
    .map((check) => `"${check.command ?? check.text}" ${check.status === "failed" ? "failed" : `is ${check.status}`}`),
];

export function totalUsage(task: Task): { inputTokens: number; outputTokens: number; cost?: number } {
  const spent = task.steps.flatMap((step) => step.usage ?? []);
  const sum = (key: "inputTokens" | "outputTokens" | "cost") =>
    spent.reduce((all, usage) => all + (usage[key] ?? 0), 0);
  const priced = spent.some((usage) => usage.cost !== undefined);
  return { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens"), cost: priced ? sum("cost") : undefined };
}
