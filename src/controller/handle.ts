import { limits } from "../limits.ts";
import { workDone } from "../model/prompts/changes.ts";
import { basisOf } from "../project/disk.ts";
import { goesToDrafts } from "../task/asking.ts";
import * as decide from "../task/decide.ts";
import * as files from "../task/decide-files.ts";
import { batchOf, nextFile } from "../task/drafts.ts";
import { goalOf } from "../task/goal.ts";
import type { Intent, IntentOf } from "../task/intents.ts";
import { openSteps } from "../task/jobs.ts";
import { refuse, requireSize } from "../task/refusal.ts";
import { openTrial } from "../task/rehearsal.ts";
import { inForce, shownRevision } from "../task/state.ts";
import type { Attachment, GoalName } from "../task/values.ts";
import { whyNot } from "../task/why-not.ts";
import { builtInEnvelope } from "../tcaf/built-in.ts";
import { admitted, attached } from "./contract/attachments.ts";
import { addFiles, editContract, move, tick } from "./contract/editing.ts";
import { attachmentsToCarry, pickedStep } from "./contract/splitting.ts";
import { imported, requested } from "./contract/starting.ts";
import { prepareCommit } from "./finish/committing.ts";
import { baselineAhead } from "./jobs/baseline.ts";
import { markCheckOutputs } from "./jobs/check.ts";
import { accept, commit, include } from "./jobs/commit.ts";
import { startExperiments } from "./jobs/experiments.ts";
import type { Started } from "./jobs/run-job.ts";
import { answerQuestion } from "./jobs/stream.ts";
import { tryOnProject } from "./jobs/trial.ts";
import type { OpenTask } from "./open/open-task.ts";
import type { OpenTasks } from "./open/open-tasks.ts";
import type { Ports } from "./ports.ts";
import { pursue } from "./pursue.ts";
import { allow, requireRehearsals } from "./rehearsal/places.ts";
import { askForTest } from "./review/asking-for-test.ts";
import { askForChange, comment, sendComments } from "./review/commenting.ts";
import { dropHunk, restoreHunk } from "./review/dropping.ts";
import { editedProposal, unsavedEdits } from "./review/proposing.ts";
import { reuse } from "./review/reusing.ts";
import { answerUndo, undo } from "./review/undoing.ts";
import { pastedReply } from "./steps/interpret.ts";
import { allowSpending } from "./steps/spending.ts";
import { diagnose, draftFile, inspect, requireSavedContract, validate } from "./steps/start.ts";

/** Sends each intent to the code that carries it out. */
export async function handle(tasks: OpenTasks, ports: Ports, intent: Intent): Promise<Started | undefined> {
  requireSizes(intent);
  async function start(request: IntentOf<"new">, carried?: Attachment[]): Promise<Started> {
    const before = request.followUp ? tasks.get(intent.task) : undefined;
    const { root, events } = await requested(ports, request, before && (await workDone(before)));
    const attachments = carried ?? (await admitted(ports.target(root), request.attach));
    // The request is stored before anything can fail, so that it is never lost.
    const open = await tasks.create({ root, events });
    await open.record(await attached(open.contents, attachments));
    return inspect(open, ports, request.route ?? "session");
  }
  switch (intent.type) {
    case "new":
      return start(intent);
    case "importContract":
      return void (await tasks.create(await imported(ports, intent)));
    case "pickStep": {
      const open = tasks.writable(intent.task);
      const why = whyNot(open.task, open.disk, intent);
      if (why) refuse(why);
      const { request, leaving } = pickedStep(open.task, intent);
      const carried = await attachmentsToCarry(open);
      await open.record(leaving);
      return start(request, carried);
    }
    case "reopen":
      return void (await tasks.reopen(intent.id, intent.root));
    case "delete":
      return void (await tasks.delete(intent.root, intent.id));
    case "takeOver":
      return void tasks.writable(intent.task);
    default: {
      const open = tasks.writable(intent.task);
      await storeOpenEdits(open, ports, intent);
      return handleOnTask(open, ports, intent);
    }
  }
}

/** Edits that cannot be taken stop these clicks, which are about the text on screen. */
const NEED_EDITS: Intent["type"][] = ["apply", "applyAll", "applyAndCommit", "dropHunk", "sendComments"];

/** What the developer has typed or saved is stored first, so that no decision can lose it. */
async function storeOpenEdits(open: OpenTask, { editor, log }: Ports, { type }: Intent): Promise<void> {
  const recording = type !== "editProposal" && unsavedEdits(open, editor).then((events) => open.record(events));
  if (recording) await (NEED_EDITS.includes(type) ? recording : recording.catch(log));
  // Leaving must work with a full storage too.
  if (type !== "stop" && type !== "abandon") await open.storeEdited();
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

/** Takes the intent's own decision, and then starts on the goal that it sets. */
async function handleOnTask(open: OpenTask, ports: Ports, intent: TaskIntent): Promise<Started | undefined> {
  const why = whyNot(open.task, open.disk, intent);
  if (why) refuse(why);
  const rehearses =
    intent.type === "rehearse" ||
    intent.type === "askForTest" ||
    (intent.type === "approve" && intent.goal === "rehearse");
  const mayRehearseAgain = ["sendComments", "reply"].includes(intent.type) && openTrial(open.task);
  const settings = rehearses ? requireRehearsals(ports) : mayRehearseAgain ? ports.rehearsalSettings() : undefined;
  const goal = goalOf(open.task, open.disk, intent, settings?.mode === "off" ? undefined : settings?.rounds);
  const started = (await decideOn(open, ports, intent, goal?.name)) || undefined;
  // A goal that begins with an action has had it taken by the decision.
  if (goal) open.live.goal = { ...goal, started: goal.started.map((action) => ({ ...action, job: started?.job })) };
  const next = await pursue(open, ports);
  if (rehearses || intent.type === "allowRehearsals") await baselineAhead(open, ports);
  return next ?? started;
}

// biome-ignore lint/suspicious/noConfusingVoidType: most intents start no step, and their functions return nothing.
async function decideOn(open: OpenTask, ports: Ports, intent: TaskIntent, goal?: GoalName): Promise<Started | void> {
  const { editor, log } = ports;
  const { task, disk, live, target } = open;
  const given = await admitted(target, "attach" in intent ? intent.attach : []);
  const attach = (path?: string) => attached(open.contents, given, path);
  switch (intent.type) {
    case "reply": {
      const message = intent.text.trim() || refuse("Type your reply first.");
      if (goesToDrafts(task, disk, intent)) return askForChange(open, ports, { message, goal }, attach);
      return inspect(open, ports, intent.route ?? "session", { message }, await attach());
    }
    case "comment":
      return open.record(await comment(open, intent));
    case "closeThread":
      return open.record([{ type: "threadsClosed", threads: [intent.thread] }]);
    case "sendComments":
      return open.record(sendComments(task, intent.findings));
    case "dropHunk":
      return open.record(await dropHunk(open, intent));
    case "restoreHunk":
      return open.record(restoreHunk(task, intent.path));
    case "markRead":
      return open.record([{ type: "markedRead", path: intent.path, hash: intent.hash }]);
    case "applyAndCommit":
      return prepareCommit(open, intent.message);
    case "note":
      return open.record([{ type: "noteAdded", text: intent.text.trim() || refuse("Type your note first.") }]);
    case "makeContract":
      return inspect(open, ports, "session", { contractOnly: true });
    case "pasteReply":
      return open.record(await pastedReply(open, intent.text));
    case "retry":
      return retry(open, ports, intent);
    case "dismiss":
      return open.record(task.reply ? [{ type: "dismissed" }] : []);
    case "rehearse":
      live.changedInRehearsal = undefined;
      return intent.allow && allow(open, ports, intent.allow);
    case "allowRehearsals":
      return allow(open, ports, intent.what);
    case "runExperiments":
      if (intent.always) await allow(open, ports, "experiments");
      return startExperiments(open, ports, true);
    case "askForTest":
      return askForTest(open, ports);
    case "tryOnProject":
      return tryOnProject(open, ports);
    // The goal does all the work of these.
    case "draftAll":
    case "apply":
    case "applyAll":
    case "runChecks":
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
      return open.record(decide.approve(task));
    case "rejectContract":
      return open.record(decide.rejectContract(task, intent.reason));
    case "authorize":
      return draftFile(open, ports, { ...intent, goal: "fileByFile", attached: await attach(intent.path) });
    case "copyNextStep":
      return copyNextStep(open, ports);
    case "reuse":
      return intent.path ? reuse(open, editor, intent.path, "fileByFile") : undefined;
    case "dismissOutside":
      return open.record([{ type: "outsideDismissed", marks: intent.marks }]);
    case "editProposal": {
      // A hunk may have been dropped while this save waited for its turn. The tab's text takes that into account.
      const text = (await editor.unsavedProposal(intent.step)) ?? intent.text;
      return open.record(await editedProposal(open, intent.step, text));
    }
    case "reject":
      return open.record([
        ...files.reject(task, intent.reason, intent.step),
        ...(await attach(batchOf(task, intent.step)[0]?.path)),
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
      if (live.questions[0]?.kind === "spending") {
        if (!intent.allowed) return handleOnTask(open, ports, { type: "stop" });
        await allowSpending(open);
      }
      return answerQuestion(live, intent);
    case "stop":
      return open.recordFact(decide.stop(task)).then(() => open.abortAll());
    case "editCheck":
      return open.record(decide.editCheck(task, intent.index, intent.command));
    case "markOutputs":
      return markCheckOutputs(open, ports, intent);
    case "reportCheck":
      return open.record(decide.reportCheck(task, disk, await basisOf(open, log), intent));
    case "validate":
      return validate(open, ports, intent.route);
    case "fix":
      return diagnose(open, ports);
    case "accept":
      if (intent.message?.trim() === "") refuse("Type a commit message.");
      await accept(open, log, intent.reason ?? "");
      return intent.message === undefined ? undefined : commit(open, { message: intent.message });
    case "include":
      return include(open, intent.path, intent.included);
    case "commit":
      return commit(open, intent);
    case "abandon":
      return open.recordFact(decide.abandon(task, disk));
  }
}

/** The last step again, no broader. */
async function retry(open: OpenTask, ports: Ports, { route, builtIn }: IntentOf<"retry">) {
  const { task } = open;
  if (builtIn && task.operation !== "task") refuse(`The built-in envelope cannot do "${task.operation}".`);
  if (builtIn) await open.record([{ type: "enveloped", source: "built-in", text: builtInEnvelope(task.request) }]);
  const { kind, path, message, contractOnly, isRequest, threads } = task.steps.at(-1) ?? {};
  if (threads) return handleOnTask(open, ports, { type: "sendComments" });
  if (isRequest) return handleOnTask(open, ports, { type: "reply", text: message ?? "", route });
  if (kind === "WRITE") return handleOnTask(open, ports, { type: "authorize", route, path });
  if (kind === "DIAGNOSE" && route === "session")
    return handleOnTask(open, ports, { type: openTrial(task) ? "rehearse" : "fix" });
  if (kind === "VALIDATE" || kind === "DIAGNOSE") return handleOnTask(open, ports, { type: "validate", route });
  return inspect(open, ports, route, { message, contractOnly: route === "session" ? contractOnly : undefined });
}

async function copyNextStep(open: OpenTask, ports: Ports) {
  const { task, disk } = open;
  const last = task.steps.at(-1);
  const route = "manual";
  const unanswered = last?.kind === "INSPECT" && last.end !== "answered" && !inForce(task);
  if (openSteps(task).length || unanswered || !shownRevision(task)) return retry(open, ports, { type: "retry", route });
  if (!inForce(task) || nextFile(task) !== undefined) return handleOnTask(open, ports, { type: "authorize", route });
  await open.record(files.keep(task, disk));
  return handleOnTask(open, ports, { type: "validate", route });
}
