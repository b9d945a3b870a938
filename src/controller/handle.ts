import { limits } from "../limits.ts";
import * as decide from "../task/decide.ts";
import * as files from "../task/decide-files.ts";
import { isImplemented } from "../task/progress.ts";
import { nextFile } from "../task/proposals.ts";
import { refuse, requireSize } from "../task/refusal.ts";
import { isUnderTcaf } from "../task/state.ts";
import { pastedReply } from "./answers/interpret.ts";
import { admitted, attached } from "./contract/attachments.ts";
import { addFiles, editContract, move, tick } from "./contract/editing.ts";
import { imported, pickedStep, requested } from "./contract/starting.ts";
import { runChecks } from "./finish/checks.ts";
import { accept, commit, include } from "./finish/commit.ts";
import type { Intent, IntentOf } from "./intents.ts";
import type { CurrentTask } from "./open/current.ts";
import { basisOf } from "./open/disk.ts";
import type { OpenTask } from "./open/open-task.ts";
import type { Ports } from "./ports.ts";
import { workDone } from "./prompts/changes.ts";
import { apply } from "./review/applying.ts";
import { editedProposal, reused, unsavedEdits } from "./review/proposals.ts";
import { answerUndo, undo } from "./review/undoing.ts";
import {
  authorize,
  copyNextStep,
  draftAll,
  fix,
  inspect,
  requireSavedContract,
  retry,
  type Started,
  validate,
} from "./steps/start.ts";

/** Sends each intent to the code that carries it out. */
export async function handle(current: CurrentTask, ports: Ports, intent: Intent): Promise<Started | undefined> {
  requireSizes(intent);
  async function start(request: IntentOf<"new">): Promise<Started> {
    const before = request.followUp ? current.open : undefined;
    const { root, events } = await requested(ports, request, before && (await workDone(before)));
    const attachments = await admitted(ports.target(root), request.attach);
    // The request is stored before anything can fail, so that it is never lost.
    const open = await current.create({ root, events });
    await open.record(await attached(open.contents, attachments));
    return inspect(open, ports, request.route ?? "session");
  }
  switch (intent.type) {
    case "new":
      return start(intent);
    case "importContract":
      return void (await current.create(await imported(ports, intent)));
    case "pickStep": {
      const open = current.writable();
      const { request, leaving } = pickedStep(open.task, intent);
      await open.record(leaving);
      return start(request);
    }
    case "reopen":
      return void (await current.reopen(intent.root, intent.id));
    case "delete":
      return void (await current.delete(intent.root, intent.id));
    case "takeOver":
      return void current.writable();
    default:
      return (await handleOnTask(current.writable(), ports, intent)) ?? undefined;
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
async function handleOnTask(open: OpenTask, ports: Ports, intent: TaskIntent): Promise<Started | void> {
  const { editor, log } = ports;
  // Any of these may end the waiting proposal, and with it close its tab.
  if (intent.type !== "editProposal")
    await unsavedEdits(open, editor)
      .then((events) => open.record(events))
      .catch(log);
  // Leaving must work with a full storage too.
  if (intent.type !== "stop" && intent.type !== "abandon") await open.storeEdited();
  const { task, disk, live, target } = open;
  const given = await admitted(target, "attach" in intent ? intent.attach : []);
  const attach = (path?: string) => attached(open.contents, given, path);
  switch (intent.type) {
    case "reply":
      return inspect(
        open,
        ports,
        intent.route ?? "session",
        { message: intent.text.trim() || refuse("Type your reply first.") },
        await attach(),
      );
    case "makeContract":
      return inspect(open, ports, "session", { contractOnly: true });
    case "pasteReply":
      return open.record(await pastedReply(task, target, intent.text));
    case "retry":
      return retry(open, ports, intent);
    case "dismiss":
      return open.record(task.reply ? [{ type: "dismissed" }] : []);
    case "look":
      return;
    case "editContract":
      return open.record(await editContract(task, target, intent));
    case "tick":
      return open.record(tick(task, intent));
    case "move":
      return open.record(move(task, intent));
    case "addFiles":
      return open.record(await addFiles(task, target, intent));
    case "approve":
      requireSavedContract(editor);
      await open.record(decide.approve(task));
      if (intent.draftAll && nextFile(open.task)) return draftAll(open, ports);
      return intent.write && nextFile(open.task) ? authorize(open, ports, { route: intent.write }) : undefined;
    case "rejectContract":
      return open.record(decide.rejectContract(task, intent.reason));
    case "authorize":
      return authorize(open, ports, { ...intent, attached: await attach(intent.path) });
    case "draftAll":
      return draftAll(open, ports);
    case "copyNextStep":
      return copyNextStep(open, ports);
    case "reuse":
      return open.record(await reused(open, editor, intent.path));
    case "dismissOutside":
      return open.record([{ type: "outsideDismissed", marks: intent.marks }]);
    case "editProposal":
      return open.record(await editedProposal(open, intent.step, intent.text));
    case "apply":
    case "applyAll": {
      const isAll = intent.type === "applyAll";
      const keep = (isAll || intent.onward === true) && !isUnderTcaf(task);
      return apply(open, ports, {
        which: isAll ? "all" : intent,
        keep,
        async next() {
          const route = task.steps.at(-1)?.route ?? "session";
          if (!keep) return;
          if (!isImplemented(open.task)) return !isAll && nextFile(open.task) && authorize(open, ports, { route });
          return intent.check ? runChecks(open, ports) : !isAll && intent.accept && accept(open, log, "");
        },
      });
    }
    case "reject":
      return open.record([
        ...files.reject(task, intent.reason, intent.step),
        ...(await attach(files.waitingProposals(task, intent.step)[0].path)),
      ]);
    case "keep":
      return open.record(files.keep(task, disk));
    case "skip":
      return open.record(files.skip(task, disk, intent.path));
    case "undo":
    case "undoTask":
      return undo(open, editor, intent);
    case "answerUndo":
      return answerUndo(open, editor, intent.confirmed);
    case "answerCall":
      return (live.call ?? refuse("No call is waiting.")).answer(intent.allowed);
    case "stop":
      return live.committing ? live.committing.abort() : open.note(decide.stop(task));
    case "runChecks":
      if (intent.keep) await open.record(files.keep(task, disk));
      return runChecks(open, ports, intent.index);
    case "editCheck":
      return open.record(decide.editCheck(task, intent.index, intent.command));
    case "reportCheck":
      return open.record(decide.reportCheck(task, disk, await basisOf(open, log), intent));
    case "validate":
      return validate(open, ports, intent.route);
    case "fix":
      return fix(open, ports);
    case "accept":
      if (intent.message?.trim() === "") refuse("Type a commit message.");
      await accept(open, log, intent.reason ?? "");
      return intent.message === undefined ? undefined : commit(open, intent.message);
    case "include":
      return include(open, intent.path, intent.included);
    case "commit":
      return commit(open, intent.message);
    case "abandon":
      return open.note(decide.abandon(task, disk));
  }
}
