import { limits } from "../limits.ts";
import * as decide from "../task/decide.ts";
import { refuse } from "../task/refusal.ts";
import { nextFile } from "../task/state.ts";
import { runChecks } from "./checks.ts";
import type { Desk } from "./desk.ts";
import { basisOf } from "./disk.ts";
import { addFiles, editContract, move, tick } from "./drafting.ts";
import { accept, commit, include } from "./finishing.ts";
import { editProposal, takeHandEdits } from "./hand-edits.ts";
import type { Intent } from "./intents.ts";
import type { OpenTask } from "./open-task.ts";
import { pasteReply } from "./replies.ts";
import { reuse } from "./reusing.ts";
import { requireSize } from "./revision.ts";
import { importContract, pickStep, startTask } from "./starting.ts";
import { authorize, copyNextStep, inspect, retry, type Started, validate } from "./steps.ts";
import { answerUndo, undo, undoTask } from "./undoing.ts";
import { apply, keep, requireStep, skip } from "./writing.ts";

/** Sends each intent to the code that carries it out. */
export async function handle(desk: Desk, intent: Intent): Promise<Started | undefined> {
  requireSizes(intent);
  switch (intent.type) {
    case "new":
      return startTask(desk, intent);
    case "importContract":
      return void (await importContract(desk, intent));
    case "pickStep":
      return pickStep(desk, intent);
    case "reopen":
      return void (await desk.reopen(intent.root, intent.id));
    case "delete":
      return void (await desk.delete(intent.root, intent.id));
    case "takeOver":
      return void desk.writable();
    default:
      return (await handleOnTask(desk.writable(), intent)) ?? undefined;
  }
}

/** Refuses at once a text that is past its limit, before anything reads or stores it. */
function requireSizes(intent: Intent): void {
  const documents: Partial<Record<Intent["type"], [bytes: number, what: string]>> = {
    new: [limits.envelopeBytes, "A request or an envelope"],
    importContract: [limits.contractBytes, "A contract"],
    editContract: [limits.contractBytes, "A contract"],
    pasteReply: [limits.contractBytes, "A pasted reply"],
    editProposal: [limits.fileBytes, "A file"],
  };
  const [bytes, what] = documents[intent.type] ?? [limits.typedBytes, "A typed text"];
  for (const value of Object.values(intent)) if (typeof value === "string") requireSize(value, bytes, what);
}

type TaskIntent = Exclude<Intent, { type: "new" | "importContract" | "pickStep" | "reopen" | "delete" | "takeOver" }>;

// biome-ignore lint/suspicious/noConfusingVoidType: most intents start no step, and their functions return nothing.
async function handleOnTask(open: OpenTask, intent: TaskIntent): Promise<Started | void> {
  const { disk, live } = open;
  // Any of these may end the waiting proposal, and with it close its tab.
  if (intent.type !== "editProposal") await takeHandEdits(open).catch(open.log);
  const { task } = open;
  switch (intent.type) {
    case "reply":
      return inspect(open, intent.route ?? "session", intent.text.trim() || refuse("Type your reply first."));
    case "pasteReply":
      return pasteReply(open, intent.text);
    case "retry":
      return retry(open, intent);
    case "dismiss":
      return open.record(task.reply ? [{ type: "dismissed" }] : []);
    case "look":
      return;
    case "editContract":
      return editContract(open, intent.text);
    case "tick":
      return tick(open, intent);
    case "move":
      return move(open, intent);
    case "addFiles":
      return addFiles(open, intent);
    case "approve":
      if (open.ports.editor.hasUnsavedContract()) refuse("Save or discard your edits to the contract first.");
      await open.record(decide.approve(task));
      return intent.write && nextFile(open.task) ? authorize(open, { route: intent.write }) : undefined;
    case "rejectContract":
      return open.record(decide.rejectContract(task, intent.reason));
    case "authorize":
      return authorize(open, intent);
    case "copyNextStep":
      return copyNextStep(open);
    case "reuse":
      return reuse(open, intent.path);
    case "dismissOutside":
      return open.record([{ type: "outsideDismissed", marks: intent.marks }]);
    case "editProposal":
      return editProposal(open, intent.step, intent.text);
    case "apply":
      return apply(open, intent.step);
    case "reject":
      requireStep(task, intent.step);
      return open.record(decide.reject(task, intent.reason));
    case "keep":
      return keep(open);
    case "skip":
      return skip(open, intent.path);
    case "undo":
      return undo(open, intent.path);
    case "undoTask":
      return undoTask(open);
    case "answerUndo":
      return answerUndo(open, intent.confirmed);
    case "answerCall":
      return (live.call ?? refuse("No call is waiting.")).answer(intent.allowed);
    case "stop":
      return live.committing ? live.committing.abort() : open.note(decide.stop(task));
    case "runChecks":
      if (intent.keep) await keep(open);
      return runChecks(open, intent.index);
    case "editCheck":
      return open.record(decide.editCheck(task, intent.index, intent.command));
    case "reportCheck":
      return open.record(decide.reportCheck(task, disk, await basisOf(open), intent));
    case "validate":
      return validate(open, intent.route);
    case "accept":
      return accept(open, intent.reason ?? "");
    case "include":
      return include(open, intent.path, intent.included);
    case "commit":
      return commit(open, intent.message);
    case "abandon":
      return open.note(decide.abandon(task));
  }
}
