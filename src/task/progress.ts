import { namedChecks } from "../contract/revision.ts";
import { draftFor, failedCommand, isOutdated } from "./drafts.ts";
import { openJob, openWrite } from "./jobs.ts";
import {
  type Disk,
  type FileState,
  fileState,
  inForce,
  isDone,
  isMade,
  shownRevision,
  type Task,
  taskPaths,
} from "./state.ts";
import { ranNoTest } from "./test-results.ts";
import type { Basis, Evidence, Outcome, Usage } from "./values.ts";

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
export type CheckStatus = "pending" | "running" | "passed" | "failed" | "inconclusive" | "stale";

export interface Check {
  text: string;
  command?: string;
  status: CheckStatus;
  evidence?: Evidence;
  /** Its last run gave no result. */
  stopped?: boolean;
}

export function stateOf(task: Task, disk: Disk): TaskState {
  if (task.commit) return "COMMITTED";
  if (task.acceptance) return "ACCEPTED";
  if (task.abandoned) return "ABANDONED";
  if (task.reply?.kind === "blocked" || task.reply?.kind === "decomposition") return "BLOCKED";
  if (!inForce(task)) return shownRevision(task) && !openJob(task, "session") ? "PROPOSED" : "DRAFTING";
  if (!isImplemented(task)) return "APPROVED";
  const checks = checksOf(task, disk);
  if (checks.every((check) => check.status === "pending")) return "IMPLEMENTED";
  return !undelivered(task, disk).length && checks.every((check) => check.status === "passed")
    ? "VERIFIED"
    : "VERIFICATION_PENDING";
}

/** Computed from the record and the disk alone. An accepted task keeps the outcome that it was accepted with. */
export function outcomeOf(task: Task, disk: Disk): Outcome | undefined {
  if (task.acceptance) return task.acceptance.outcome;
  if (stateOf(task, disk) === "BLOCKED") return "BLOCKED";
  return !task.abandoned && isImplemented(task) ? outcomeSoFar(task, disk) : undefined;
}

export function outcomeSoFar(task: Task, disk: Disk): Outcome {
  const checks = checksOf(task, disk);
  if (checks.some(({ status, evidence }) => status === "failed" || (status === "running" && evidence))) return "FAIL";
  const isAllKept = taskPaths(task).every((path) => fileState(task, path).status === "kept");
  if (!isAllKept || undelivered(task, disk).length) return "PARTIAL";
  return checks.length > 0 && checks.every((check) => check.status === "passed") ? "PASS" : "READY FOR CHECK";
}

export const isImplemented = (task: Task) =>
  inForce(task) !== undefined && taskPaths(task).every((path) => isDone(task, path));

export function fileStatus(task: Task, disk: Disk, path: string): FileStatus {
  const draft = draftFor(task, path);
  if (openWrite(task, path)) return "running";
  if (draft)
    return draft.step === openJob(task, "command")?.about
      ? "running"
      : isOutdated(disk, draft)
        ? "changed"
        : "proposed";
  const { status, writes } = fileState(task, path);
  return status === "written" && disk.files.get(path) !== writes.at(-1)?.after ? "changed" : status;
}

export function checksOf(task: Task, disk: Disk): Check[] {
  return namedChecks(shownRevision(task)?.contract).map(({ text, command: written }) => {
    const command = task.commands.get(text) ?? written;
    const evidence = task.evidence.findLast(({ check }) => check === text);
    const fresh = evidence !== undefined && evidence.command === command && isCurrent(task, disk, evidence);
    // A failure stands until a later run finishes.
    const failure = fresh && !evidence.passed && !ranNoTest(evidence) ? { evidence } : undefined;
    if (openJob(task, "check")?.about === text) return { text, command, status: "running", ...failure };
    if (task.cutShort.includes(text))
      return { text, command, status: failure ? "failed" : "pending", stopped: true, ...failure };
    if (!evidence) return { text, command, status: "pending" };
    if (fresh && ranNoTest(evidence)) return { text, command, evidence, status: "inconclusive" };
    if (failure) return { text, command, evidence, status: "failed" };
    return { text, command, evidence, status: fresh && !changedUnderCheck(evidence).length ? "passed" : "stale" };
  });
}

/** The files outside the contract that changed while a check ran, and are not marked as its output. They void a pass. */
export function changedUnderCheck({ changedInRun = [], markedOutputs }: Evidence): string[] {
  const marked = new Set(markedOutputs);
  return changedInRun.filter((path) => !marked.has(path));
}

/** Whether a result is about the project as it is now. */
export const isCurrent = (task: Task, disk: Disk, basis: Basis) => changedAfter(task, disk, basis)?.length === 0;

/** The files that are no longer as a result saw them. Undefined where that cannot be told. */
export function changedAfter(task: Task, disk: Disk, { hashes, survey }: Basis): string[] | undefined {
  // The survey speaks for a file that joined the contract after the result, until the task writes it.
  const isOwn = (path: string) => path in hashes || fileState(task, path).writes.length > 0;
  const changing = Object.keys(hashes).filter((path) => hashes[path] === CHANGING);
  const own = [...new Set([...taskPaths(task).filter(isOwn), ...changing])];
  const others = disk.drift[survey];
  // What a later check has put out, and nobody has touched since, says nothing about this result.
  const outputs = new Set(task.evidence.flatMap((evidence) => evidence.outputs ?? []));
  for (const path of disk.drift[task.evidence.at(-1)?.survey ?? ""] ?? outputs) outputs.delete(path);
  for (const later of task.evidence.slice(task.evidence.findLastIndex((each) => each.hashes === hashes) + 1))
    for (const path of later.markedOutputs ?? [])
      if (disk.drift[later.survey ?? ""]?.includes(path) === false) outputs.add(path);
  return (
    others && [
      ...own.filter((path) => hashes[path] !== (disk.files.get(path) ?? null)),
      ...others.filter((path) => !outputs.has(path) && !own.includes(path)),
    ]
  );
}

/** In place of the hash of a file that changed under a check. It was tested in neither version, so no bytes match it. */
export const CHANGING = "changing";

/** The surveys that the results on screen are about. */
export function surveysInUse(task: Task): string[] {
  const latest = new Map(task.evidence.map((evidence) => [evidence.check, evidence]));
  return [...new Set([...latest.values(), task.review, task.trials.at(-1)].flatMap((basis) => basis?.survey || []))];
}

/** What stands between the task and an acceptance that needs no reason. */
export const shortfalls = (task: Task, disk: Disk): string[] => [
  ...taskPaths(task)
    .filter((path) => !isDone(task, path))
    .map((path) => `${path} is not written`),
  ...undelivered(task, disk),
  ...checksOf(task, disk)
    .filter((check) => check.status !== "passed")
    .map(({ command, text, status, stopped }) => {
      return `"${command ?? text}" ${status === "failed" ? "failed" : stopped ? "was stopped" : `is ${status}`}`;
    }),
];

/** What the contract asks for and the project lacks, though no file is waiting for a step. */
export function undelivered(task: Task, disk: Disk): string[] {
  const { unresolved = [], contract } = shownRevision(task) ?? {};
  const unmade = (contract?.files ?? []).filter(
    ({ path, command }) => command && fileState(task, path).status === "kept" && !isMade(disk.files.get(path)),
  );
  return [
    ...unresolved.map(({ text }) => `"${text}" is unresolved`),
    ...disk.gone.map((path) => `the change to ${path} is gone`),
    ...unmade.filter(({ path }) => !disk.gone.includes(path)).map(({ path }) => `the command did not make ${path}`),
  ];
}

export function totalUsage(task: Task): Pick<Usage, "inputTokens" | "outputTokens" | "cachedTokens" | "cost"> {
  const spent = task.steps.flatMap((step) => step.usage ?? []);
  const sum = (key: keyof ReturnType<typeof totalUsage>) => spent.reduce((all, usage) => all + (usage[key] ?? 0), 0);
  const cost = spent.some((usage) => usage.cost !== undefined) ? sum("cost") : undefined;
  return {
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    cachedTokens: sum("cachedTokens") || undefined,
    cost,
  };
}

/** Whether there is something for Fix to start from: a failed command or check, or a current review that finds fault. */
export function hasFindings(task: Task, disk: Disk): boolean {
  const { review } = task;
  const isFaulted = review?.verdict === "FAIL" || review?.criteria.some(({ opinion }) => opinion === "not met");
  return (
    failedCommand(task) !== undefined ||
    checksOf(task, disk).some(({ status }) => status === "failed") ||
    Boolean(review && isFaulted && isCurrent(task, disk, review))
  );
}
