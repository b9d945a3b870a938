import { randomUUID } from "node:crypto";
import { basisOf } from "../../project/disk.ts";
import * as decide from "../../task/decide.ts";
import * as files from "../../task/decide-files.ts";
import { failedCommand, nextFile } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { hasFindings } from "../../task/progress.ts";
import { refuse } from "../../task/refusal.ts";
import { draftedHashes, isRepairDue } from "../../task/rehearsal.ts";
import { forReview } from "../../task/settle.ts";
import type { Task } from "../../task/state.ts";
import { fileState, type Step, underReview } from "../../task/state.ts";
import type { GoalName, Route } from "../../task/values.ts";
import type { Started } from "../jobs/run-job.ts";
import { runStep } from "../jobs/step.ts";
import type { OpenTask } from "../open/open-task.ts";
import { problemList, problemNotes } from "../open/problem-list.ts";
import { noteProblems } from "../open/problems.ts";
import type { Editor, Ports } from "../ports.ts";
import { readGrant, watchLaterFiles } from "../review/origins.ts";
import { earlierDraft } from "../review/reusing.ts";

export function inspect(
  open: OpenTask,
  ports: Ports,
  route: Route,
  turn: Pick<Step, "message" | "contractOnly"> = {},
  attached: TaskEvent[] = [],
): Promise<Started> {
  return runStep(open, ports, [...attached, ...decide.inspect(open.task, { id: randomUUID(), route }, turn)]);
}

export async function validate(open: OpenTask, ports: Ports, route: Route): Promise<Started> {
  const basis = { ...(await basisOf(open, ports.log)), hashes: draftedHashes(open.task, open.disk) };
  return runStep(open, ports, decide.startAlone(open.task, { id: randomUUID(), route }, { kind: "VALIDATE", basis }));
}

type Drafting = Omit<IntentOf<"authorize">, "type"> & { goal: GoalName; attached?: TaskEvent[] };

/** Starts the WRITE step of one file. Whatever would make the write fail is refused here, before any model call. */
export async function draftFile(open: OpenTask, ports: Ports, wish: Drafting): Promise<Started | undefined> {
  const { task, disk, live } = open;
  const { route, goal } = wish;
  const wanted = wish.path ?? nextFile(task);
  // A file that already holds something to review gets that review first.
  const isDue = wanted === undefined || forReview(task, disk).some(({ path }) => path === wanted);
  if (underReview(task) !== undefined && isDue) return open.record(files.keep(task, disk)).then(() => undefined);

  const path = files.writablePath(task, wish.path);
  requireSavedContract(ports.editor);
  const { text, ...grant } = await readGrant(open, ports.editor, path);
  const earlier = route === "session" ? await earlierDraft(open, path, grant.origin, text) : undefined;
  if (earlier) grant.origin.draft = earlier;
  const said = wish.feedback?.trim();
  const makes = !said && !fileState(task, path).feedback.at(-1)?.isRequest && isRepairDue(task) ? "repair" : undefined;
  const events = [
    ...(wish.attached ?? []),
    ...(await problemNotes(open, live.problems, [path])),
    ...(said ? [files.feedbackOn(task, path, { text: `The developer asks: ${said}`, isRequest: true }, !earlier)] : []),
    ...files.startWrite(task, disk, { path, makes, ...grant }, { id: randomUUID(), route, goal }),
    ...(route === "manual" ? await watchLaterFiles(open, ports.editor, path) : []),
  ];
  if (route === "manual") noteProblems(task, live, ports.editor);
  return runStep(open, ports, events, earlier ? await open.contents.text(earlier, grant.origin.encoding) : text);
}

/** A read-only session finds the files to blame. */
export async function diagnose(open: OpenTask, ports: Ports): Promise<Started> {
  const { task, disk } = open;
  const { text: problems } = await problemList(open.target, open.live.problems);
  const message = problems ? `The editor reports these new problems:\n${problems}` : undefined;
  if (!message && !hasFindings(task, disk))
    refuse("No check has failed on the files as they are, so there is nothing to fix.");
  // A command that failed is drafted again, after the files that the diagnosis blames.
  const failed = failedCommand(task)?.path;
  const rerun: TaskEvent[] = failed ? [...decide.closeDraft(task, failed), { type: "reopened", path: failed }] : [];
  const kept = underReview(task) === failed ? [] : files.keep(task, disk);
  return runStep(open, ports, [...kept, ...rerun, ...diagnosis(task, "draftAll", message)]);
}

/** The same for a trial that failed. The drafts stay. */
export const diagnoseTrial = (open: OpenTask, ports: Ports) => runStep(open, ports, diagnosis(open.task, "rehearse"));

/** `message` has the problems that the editor reports. */
const diagnosis = (task: Task, goal: GoalName, message?: string) =>
  decide.startAlone(task, { id: randomUUID(), route: "session", goal }, { kind: "DIAGNOSE", message });

export function requireSavedContract(editor: Editor): void {
  if (editor.hasUnsavedContract()) refuse("Save or discard your edits to the contract first.");
}
