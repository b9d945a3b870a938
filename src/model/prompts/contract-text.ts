import { inWords } from "../../contract/contract.ts";
import {
  fileChangeOf,
  isOldPath,
  namedChecks,
  type Revision,
  storedChecks,
  tickedFiles,
} from "../../contract/revision.ts";
import { draftFor } from "../../task/drafts.ts";
import { fileState, type Step, shownRevision, type Task, taskPaths } from "../../task/state.ts";
import { FORMAT_FIELD } from "../../tcaf/fields/labels.ts";
import { printContract } from "../../tcaf/print.ts";
import type { Briefing } from "./types.ts";

// What a step is told of the contract.

/** A WRITE hears of only some files of a long contract. Sending all to every step would make the cost quadratic. */
export const isLong = (task: Task, { kind }: Step) => kind === "WRITE" && taskPaths(task).length > 20;

/** Those are the first few, which the others tend to build on, those listed near its own, and those that its instruction names. */
function isNear(task: Task, step: Step): (path: string) => boolean {
  if (!isLong(task, step)) return () => true;
  const paths = taskPaths(task);
  const at = paths.indexOf(step.path ?? "");
  const near = [...paths.slice(0, 4), ...paths.slice(Math.max(0, at - 8), at + 8)];
  const change = fileChangeOf(shownRevision(task), step.path ?? "")?.change ?? "";
  return (path) => near.includes(path) || change.includes(path);
}

/** Whose changes a step is shown. A first draft gets those that its entry `needs`, and a repair gets all. */
export function isNeeded(task: Task, step: Step): (path: string) => boolean {
  const { needs } = fileChangeOf(shownRevision(task), step.path ?? "") ?? {};
  if (!needs || fileState(task, step.path ?? "").feedback.length) return isNear(task, step);
  return (path) => path === step.path || needs.includes(path);
}

/** If the old path of a move were listed, the model would think that the file is still there. */
const listedFiles = (revision: Revision) => tickedFiles(revision).filter(({ path }) => !isOldPath(revision, path));

export function filesNear({ task, step }: Briefing, revision: Revision) {
  const near = isNear(task, step);
  return listedFiles(revision).filter(({ path }) => near(path));
}

export function printed(brief: Briefing, whole: Revision, omitted: string[] = []): string {
  const { task, step } = brief;
  // The developer may have changed a check's command.
  const checks = namedChecks(whole.contract).map((check) => {
    const command = task.commands.get(check.text);
    return command === undefined ? check : { text: command, command };
  });
  const contract = { ...whole.contract, files: whole.contract.files.map(inWords), checks: storedChecks(checks) };
  const files = filesNear(brief, whole).map(({ path }) => path);
  // A WRITE finds its own instruction in the step's rules, and has no commands to run.
  const isWriter = step.kind === "WRITE" && step.route === "session";
  const needless = isWriter ? ["Checks", FORMAT_FIELD, ...(files.length === 1 ? ["Modify"] : [])] : [];
  return printContract({ ...whole, contract, files }, [...omitted, ...needless]).trim();
}

export function progressIn(brief: Briefing, revision: Revision): string[] {
  const files = filesNear(brief, revision);
  const more = listedFiles(revision).length - files.length;
  const done = files.flatMap(({ path }) => {
    const { status } = fileState(brief.task, path);
    return draftFor(brief.task, path) ? `${path} (drafted)` : status === "todo" ? [] : `${path} (${status})`;
  });
  return [
    ...(more ? [`It has ${more} more files, each with a step of its own.`] : []),
    ...(done.length ? [`Done so far: ${done.join(", ")}`] : []),
  ];
}
