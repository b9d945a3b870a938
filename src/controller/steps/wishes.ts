import { randomUUID } from "node:crypto";
import { isOldPath, namedChecks, outlineFrom, type Revision, storedChecks } from "../../contract/revision.ts";
import type { Changes } from "../../model/replies/write-call.ts";
import { resolveRevision, rooted } from "../../project/resolving.ts";
import { requestOn } from "../../task/asking.ts";
import { reopen, revise } from "../../task/decide.ts";
import { draftFor } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import { jobEnded, openWrites } from "../../task/jobs.ts";
import { type Step, shownRevision, type Task } from "../../task/state.ts";
import { isEditable } from "../../task/threads.ts";
import type { Target } from "../../workspace/target.ts";

/** An approved file that the model wants changed is reopened, and any other makes an amendment. */
export async function wished(target: Target, task: Task, step: Step, changes: Changes): Promise<TaskEvent[]> {
  const { reason, files } = changes;
  const shown = shownRevision(task);
  if (!shown) return [];
  const before = outlineFrom(shown);
  // Models go on calling a moved file by its old path.
  const current = (path: string) =>
    (isOldPath(shown, path) && shown.contract.files.find(({ from }) => from === path)?.path) || path;
  const wishes = files.map((file) => rooted(target, { ...file, path: current(file.path), text: file.path }));
  const { revision: asked } = await resolveRevision(target, { ...before, entries: wishes }, "model", shown);
  const again = asked.contract.files
    .filter(({ path }) => path !== step.path && shown.files.includes(path))
    .flatMap(({ path, change }) => sentBack(task, step, path, change, reason));
  const added = asked.contract.files.filter(({ path }) => !shown.files.includes(path));
  const reasons = added
    .filter(({ action, replace }) => step.path && action !== "delete" && action !== "move" && !replace)
    .map(
      ({ path }): TaskEvent => ({
        type: "feedbackAdded",
        path,
        feedback: { text: `Why this file was added: ${reason}` },
      }),
    );
  const checks = step.kind === "WRITE" ? undefined : correctedChecks(task, changes);
  if (!added.length && !asked.unresolved.length && !checks) return again;
  const revision: Revision = {
    ...asked,
    contract: {
      ...shown.contract,
      ...(checks && { checks }),
      files: [...shown.contract.files.filter(({ path }) => !added.some((file) => file.path === path)), ...added],
    },
    files: [...shown.files, ...added.map(({ path }) => path)],
    unresolved: [...shown.unresolved, ...asked.unresolved],
  };
  return [...again, ...reasons, ...revise(task, { type: "contractRevised", revision, amendment: reason })];
}

/** The contract's checks with the commands that the model proposes, if it proposes any. */
function correctedChecks(task: Task, { checks: wishes = [] }: Changes) {
  const checks = namedChecks(shownRevision(task)?.contract);
  const corrected = checks.map((check) => {
    const present = task.commands.get(check.text) ?? check.command;
    const command = wishes.find(({ wrong, instead }) => wrong === present && instead !== present)?.instead;
    // The developer's own command for a check is kept under the check's name, and would go on replacing this one.
    return command ? { text: task.commands.has(command) ? `${command} (corrected)` : command, command } : check;
  });
  return corrected.some((check, at) => check !== checks[at]) ? storedChecks(corrected) : undefined;
}

/** During the review, a wish for a draft is a comment on it. Otherwise the file is drafted again. */
function sentBack(task: Task, step: Step, path: string, change: string, reason: string): TaskEvent[] {
  const draft = draftFor(task, path);
  if (draft && step.basis) {
    const anchor = { hash: draft.proposal.after };
    return [{ type: "commented", thread: randomUUID(), path, anchor, by: "review", text: change || reason }];
  }
  if (draft && isEditable(draft) && (step.isRequest || step.threads))
    return requestOn(draft, "step", change || reason, randomUUID());
  const feedback = step.path
    ? { text: `The step for ${step.path} found that this file must change: ${change}\nIts reason: ${reason}` }
    : { text: `What is wrong: ${reason}`, change };
  return [
    { type: "feedbackAdded", path, feedback },
    // A draft that a diagnosis blames stays, until its repair is made.
    ...(step.kind === "DIAGNOSE" && !step.isRequest && draft ? [] : reopen(task, path)),
    // A session that is running has not heard this.
    ...openWrites(task).flatMap((other) => (other.path === path ? jobEnded(other.id, "restarted") : [])),
  ];
}
