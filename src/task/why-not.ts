import { fileChangeOf } from "../contract/revision.ts";
import {
  batchOf,
  changedUnder,
  draftFor,
  earlierChange,
  failedCommand,
  filesToDraft,
  hasDrafts,
  isCollecting,
  isFileByFile,
  missingMove,
  nextFile,
  waitingDrafts,
} from "./drafts.ts";
import type { Intent } from "./intents.ts";
import { jobKinds } from "./job-kinds.ts";
import { awaitedJob, openJob, openWrite, openWrites, stepOf } from "./jobs.ts";
import { destinationOf, ownerOf } from "./moves.ts";
import { stepName } from "./notice.ts";
import { checksOf, isImplemented } from "./progress.ts";
import { proofOf } from "./proof.ts";
import { commandsToRehearse, openTrial, unexplained } from "./rehearsal.ts";
import {
  type Disk,
  type Draft,
  fileState,
  inForce,
  isFinished,
  isUnderTcaf,
  lastApproved,
  originOf,
  shownRevision,
  type Task,
  taskPaths,
  underReview,
  writtenPaths,
} from "./state.ts";
import { dropToRestore, findings, isEditable, unanswered } from "./threads.ts";

type Reason = string | false | undefined;

/**
 * Why an intent does not apply to a task, or nothing if it does. The controller refuses with this, and the sidebar
 * leaves out every button that it would refuse. It does not judge typed text, or what only an attempt can tell.
 */
export function whyNot(task: Task, disk: Disk, intent: Intent): string | undefined {
  return reasonAgainst(task, disk, intent) || undefined;
}

function reasonAgainst(task: Task, disk: Disk, intent: Intent): Reason {
  switch (intent.type) {
    case "pickStep":
      return busy(task);
    case "reply":
      // A message ends the WRITE step that it interrupts.
      return finished(task) || (!openWrites(task).length && busy(task));
    case "note":
      return finished(task);
    case "makeContract":
    case "pasteReply":
    case "retry":
    case "copyNextStep":
    case "editCheck":
    case "markOutputs":
      return finished(task) || busy(task);
    case "editContract":
    case "tick":
    case "move":
    case "addFiles":
    case "abandon":
      // What a command writes must still be recorded, so that it can be undone.
      return finished(task) || generating(task);
    case "approve":
      if (inForce(task)) return finished(task) || "The contract is already approved.";
      if (!shownRevision(task)) return finished(task) || busy(task) || "There is no contract to approve yet.";
      return finished(task) || busy(task) || (intent.goal === "rehearse" && notToRehearse(task, disk));
    case "rejectContract":
      return finished(task) || ((!shownRevision(task) || !!inForce(task)) && "No contract is waiting for a decision.");
    case "authorize":
      // With no file left, this keeps the one under review.
      if (!intent.path && underReview(task) && !nextFile(task)) return finished(task);
      return notWritable(task, disk, intent.path) || notByHand(task, intent.route === "manual" && intent.path);
    case "draftAll":
      return notReady(task) || oneByOne(task) || (!filesToDraft(task).length && NONE_LEFT);
    case "rehearse":
      return notReady(task) || notToRehearse(task, disk) || pendingWrite(task);
    case "tryOnProject": {
      const trial = openTrial(task);
      return (
        notReady(task) || (!(trial && unexplained(task, disk, trial).length) && "No check is waiting to be tried.")
      );
    }
    case "runExperiments":
      return notReady(task) || (proofOf(task, disk)?.status !== "offered" && "No experiment is waiting to be run.");
    case "askForTest": {
      const { status, unnoticed = [] } = proofOf(task, disk) ?? {};
      const isDue = status !== "stale" && unnoticed.length > 0 && hasDrafts(task);
      return (
        notReady(task) ||
        (!isDue && "The experiments have found no hunk that needs a test.") ||
        notToRehearse(task, disk)
      );
    }
    case "reuse": {
      const paths = intent.path ? [intent.path] : filesToDraft(task);
      const isThere = paths.some((path) => earlierChange(task, disk, path));
      const blocked = intent.path ? notWritable(task, disk, intent.path) : notReady(task) || oneByOne(task);
      return blocked || (!isThere && `No earlier change to ${intent.path ?? "these files"} is waiting.`);
    }
    case "apply":
      return noDraft(task, intent.step) || whyNotApply(task, disk, batchOf(task, intent.step));
    case "applyAll":
      return hasDrafts(task) ? whyNotApply(task, disk, waitingDrafts(task)) : "No draft is waiting.";
    case "applyAndCommit":
      return reasonAgainst(task, disk, { type: "applyAll" }) || cannotFinish(task, disk);
    case "comment":
      return notEditable(task, intent.path);
    case "dropHunk":
      return notEditable(task, intent.path) || generating(task) || beingDrafted(task, intent.path);
    case "restoreHunk":
      if (!dropToRestore(task, intent.path)) return `No dropped hunk of ${intent.path} can be put back.`;
      return notEditable(task, intent.path) || generating(task) || beingDrafted(task, intent.path);
    case "markRead":
      return !draftFor(task, intent.path) && `${intent.path} has no draft.`;
    case "sendComments": {
      const threads = [...unanswered(task), ...(intent.findings ? findings(task) : [])];
      const drafts = threads.flatMap(({ path }) => draftFor(task, path) ?? []);
      const none = (intent.findings ? !findings(task).length : !threads.length) && "No comment is waiting to be sent.";
      return notReady(task) || none || unreviewed(task) || pendingWrite(task) || outdated(disk, drafts);
    }
    case "reject":
      return noDraft(task, intent.step) || generating(task);
    case "keep":
      return finished(task) || (!underReview(task) && "No file is waiting for review.");
    case "skip":
      return unapproved(task) || notWaiting(task, disk, intent.path) || generating(task);
    case "undo": {
      const path = intent.path ?? underReview(task) ?? task.lastBatch[0];
      if (path === undefined) return "Name the file to undo.";
      return busy(task) || (!fileState(task, path).writes.length && `This task has no write to ${path} to undo.`);
    }
    case "undoTask":
      return writtenPaths(task).length ? busy(task) : "This task has written nothing to undo.";
    case "stop":
      return !task.jobs.length && !isFileByFile(task) && "Nothing is running.";
    case "runChecks": {
      const chosen = checksOf(task, disk).filter((_, at) => at === (intent.index ?? at));
      return notAtRest(task) || (!chosen.some(({ command }) => command) && NO_COMMAND);
    }
    case "validate":
      if (hasDrafts(task) && intent.route === "session" && !isUnderTcaf(task))
        return notReady(task) || unreviewed(task) || pendingWrite(task) || outdated(disk, waitingDrafts(task));
      return notAtRest(task) || (!isImplemented(task) && `Apply or skip ${nextFile(task) ?? "every file"} first.`);
    case "fix": {
      // Fix itself deals with a file under review, and with the draft of a command that failed.
      const drafts = waitingDrafts(task).filter(({ proposal }) => !proposal.command || !failedCommand(task));
      return notReady(task) || undecided(task, drafts);
    }
    case "reportCheck":
    case "accept":
      return notAtRest(task);
    case "include":
    case "commit":
      if (!task.acceptance) return "Accept the task first.";
      return task.commit ? "The task is already committed." : busy(task);
    default:
      return undefined;
  }
}

const whyNotApply = (task: Task, disk: Disk, drafts: Draft[]) => notReady(task) || whyNotWrite(task, disk, drafts);

/** Every one of these must be writable just as it was reviewed. */
export function whyNotWrite(task: Task, disk: Disk, drafts: Draft[]): Reason {
  const blocked = unapproved(task) || unreviewed(task);
  if (blocked) return blocked;
  const changed = drafts.map((draft) => changedUnder(disk, draft)).find(Boolean);
  if (changed) return `${changed} has changed since it was drafted, so nothing was written.`;
  const same = drafts.find(({ origin, proposal }) => proposal.after === origin.before && proposal.edited);
  if (same) return `With your edits the draft no longer changes ${same.path}. Reject it instead.`;
  const isDrafted = (path?: string) => drafts.some((draft) => draft.path === path);
  const lost = disk.gone.find((path) => !isDrafted(path) && isDrafted(originOf(task, path)?.from?.path));
  if (lost) return `${lost} no longer holds the file that was moved there. Bring that back first, or undo the move.`;
  const move = missingMove(task, drafts);
  return move && `That would replace a file before it is moved to ${move}. Draft the move, and apply all together.`;
}

const NONE_LEFT = "No file of the contract is left to draft.";
const NO_COMMAND = "There is no command to run. Report the result yourself, or give the check a command.";

const finished = (task: Task) =>
  isFinished(task) && `This task is ${task.abandoned ? "abandoned" : "accepted"}. Start a new one.`;

function busy(task: Task): Reason {
  const job = awaitedJob(task);
  const step = stepOf(task, job?.id);
  const what = job && (step ? stepName(task, step.kind) : jobKinds[job.kind].name);
  return what && `${what} is still running. Wait for it, or stop it.`;
}

const generating = (task: Task) => openJob(task, "command") && busy(task);

const unapproved = (task: Task) =>
  finished(task) ||
  (!inForce(task) && (lastApproved(task) ? "Approve or reject the amendment first." : "Approve a contract first."));

const notReady = (task: Task) => unapproved(task) || busy(task);

const unreviewed = (task: Task) => underReview(task) && `Keep or undo ${underReview(task)} first.`;

const oneByOne = (task: Task) =>
  isUnderTcaf(task) && "Under a TCAF envelope each file stops at its own diff. Draft the next file.";

function notToRehearse(task: Task, disk: Disk): Reason {
  if (isUnderTcaf(task)) return "Under a TCAF envelope each file stops at its own diff, so there is no rehearsal.";
  const hasCommand = commandsToRehearse(task, disk).length > 0;
  return (
    outdated(disk, waitingDrafts(task)) ||
    unreviewed(task) ||
    (!hasCommand && "The contract has no command to rehearse. Give it a check with a command.")
  );
}

function outdated(disk: Disk, drafts: Draft[]): Reason {
  const changed = drafts.map((draft) => changedUnder(disk, draft)).find(Boolean);
  return changed && `${changed} has changed since it was drafted. Update its draft first.`;
}

function notEditable(task: Task, path: string): Reason {
  const draft = draftFor(task, path);
  if (!draft) return finished(task) || `${path} has no draft.`;
  return (
    finished(task) || (!isEditable(draft) && `${path} is generated, deleted or no text, so it has no lines to edit.`)
  );
}

const beingDrafted = (task: Task, path: string) =>
  openWrite(task, path) && `The model is editing ${path}. Wait for it, or stop it.`;

/** What would keep Apply and commit from reaching `PASS`, however good the drafts are. */
function cannotFinish(task: Task, disk: Disk): Reason {
  if (isUnderTcaf(task)) return "Under a TCAF envelope each file stops at its own diff.";
  const checks = checksOf(task, disk);
  if (!checks.length || checks.some(({ command }) => !command) || inForce(task)?.checkMode === "CI")
    return "Apply and commit needs checks that are all commands to run here.";
  const missing = taskPaths(task).find((path) => !draftFor(task, path) && fileState(task, path).status !== "kept");
  const lacking = missing ?? inForce(task)?.unresolved[0]?.text;
  return lacking !== undefined && `${lacking} has no draft, so the task cannot pass.`;
}

function undecided(task: Task, [draft] = waitingDrafts(task)): Reason {
  if (!draft) return pendingWrite(task);
  return isCollecting(task) ? "Apply or drop the drafts first." : `Apply or reject the draft for ${draft.path} first.`;
}

function pendingWrite(task: Task): Reason {
  const [step] = openWrites(task);
  return step && `The step for ${step.path} is still pending. Finish it, or stop it.`;
}

const notAtRest = (task: Task) => notReady(task) || undecided(task) || unreviewed(task);

function notWritable(task: Task, disk: Disk, chosen = openWrites(task)[0]?.path ?? nextFile(task)): Reason {
  const path = chosen && ownerOf(task, chosen);
  const own = path && draftFor(task, path);
  const isNeeded =
    (own && changedUnder(disk, own)) ||
    (path && path === missingMove(task, waitingDrafts(task))) ||
    failedCommand(task);
  const blocked = notReady(task) || (isFileByFile(task) && !isNeeded && undecided(task));
  if (blocked || !path) return blocked || NONE_LEFT;
  return (
    !inForce(task)?.files.includes(path) &&
    `${path} is not in the approved contract. Add it, and approve the amendment.`
  );
}

/** Cline's own extension would write the file at once, over content that has not been moved yet. */
function notByHand(task: Task, path: string | false | undefined): Reason {
  const to =
    path && ownerOf(task, path) === path && !fileChangeOf(inForce(task), path)?.from && destinationOf(task, path);
  return to && `Move ${path} to ${to} first.`;
}

function notWaiting(task: Task, disk: Disk, path: string): Reason {
  const { status, writes } = fileState(task, path);
  const isKnown = inForce(task)?.files.includes(path) || writes.length > 0;
  return (!isKnown || (status !== "todo" && !disk.gone.includes(path))) && `${path} is not waiting to be drafted.`;
}

function noDraft(task: Task, step?: string): Reason {
  if (batchOf(task, step).length) return finished(task);
  if (step !== undefined) return "That draft is no longer waiting.";
  const path = underReview(task);
  return finished(task) || `No draft is waiting${path ? `: ${path} has changed and needs your review` : ""}.`;
}
