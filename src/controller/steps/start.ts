import { randomUUID } from "node:crypto";
import * as decide from "../../task/decide.ts";
import * as files from "../../task/decide-files.ts";
import { failedCommand, nextFile } from "../../task/drafts.ts";
import type { Pace, Route, TaskEvent } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { hasFindings } from "../../task/progress.ts";
import { refuse } from "../../task/refusal.ts";
import { forReview } from "../../task/settle.ts";
import { pendingStep, type Step, underReview } from "../../task/state.ts";
import { basisOf } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteProblems } from "../open/problems.ts";
import type { Editor, Ports } from "../ports.ts";
import { problemList, problemNotes } from "../prompts/problems.ts";
import { readGrant, watchLaterFiles } from "../review/origins.ts";
import { earlierDraft } from "../review/reusing.ts";
import { runStep } from "./run.ts";

export interface Started {
  /** Resolves once a step for Cline's own extension is on the clipboard. */
  copying?: Promise<void>;
}

export function inspect(
  open: OpenTask,
  ports: Ports,
  route: Route,
  turn: Pick<Step, "message" | "contractOnly"> = {},
  attached: TaskEvent[] = [],
): Promise<Started> {
  return start(open, ports, [...attached, ...decide.inspect(open.task, { step: randomUUID(), route }, turn)]);
}

export async function validate(open: OpenTask, ports: Ports, route: Route): Promise<Started> {
  return start(open, ports, decide.validate(open.task, await basisOf(open, ports.log), { step: randomUUID(), route }));
}

type Drafting = Omit<IntentOf<"authorize">, "type"> & { pace: Pace; attached?: TaskEvent[] };

/** Starts the WRITE step of one file. Whatever would make the write fail is refused here, before any model call. */
export async function draftFile(open: OpenTask, ports: Ports, wish: Drafting): Promise<Started> {
  const { task, disk, live } = open;
  const { route, pace } = wish;
  const wanted = wish.path ?? nextFile(task);
  // A file that already holds something to review gets that review first.
  const isDue = wanted === undefined || forReview(task, disk).some(({ path }) => path === wanted);
  if (underReview(task) !== undefined && isDue) return open.record(files.keep(task, disk)).then(() => ({}));

  const path = files.writablePath(task, wish.path);
  requireSavedContract(ports.editor);
  const { text, ...grant } = await readGrant(open, ports.editor, path);
  const earlier = route === "session" ? await earlierDraft(open, path, grant.origin, text) : undefined;
  if (earlier) grant.origin.draft = earlier;
  const said = wish.feedback?.trim();
  const events = [
    ...(wish.attached ?? []),
    ...(await problemNotes(open, live.problems, [path])),
    ...(said ? [files.feedbackOn(task, path, `The developer asks: ${said}`, !earlier)] : []),
    ...files.authorize(task, disk, { path, pace, ...grant }, { step: randomUUID(), route }),
    ...(route === "manual" ? await watchLaterFiles(open, ports.editor, path) : []),
  ];
  if (route === "manual") noteProblems(task, live, ports.editor);
  return start(open, ports, events, earlier ? await open.contents.text(earlier, grant.origin.encoding) : text);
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
  return start(open, ports, [...kept, ...rerun, ...decide.diagnose(task, randomUUID(), message)]);
}

/** The same for a trial that failed. The drafts stay. */
export const diagnoseTrial = (open: OpenTask, ports: Ports) =>
  start(open, ports, decide.diagnose(open.task, randomUUID()));

export function requireSavedContract(editor: Editor): void {
  if (editor.hasUnsavedContract()) refuse("Save or discard your edits to the contract first.");
}

async function start(open: OpenTask, ports: Ports, events: TaskEvent[], before?: string): Promise<Started> {
  await open.record(events);
  const step = pendingStep(open.task);
  const done = step && runStep(open, ports, step, before);
  return { copying: step?.route === "manual" ? done : undefined };
}
