import { randomUUID } from "node:crypto";
import * as decide from "../../task/decide.ts";
import * as files from "../../task/decide-files.ts";
import type { Route, TaskEvent } from "../../task/events.ts";
import { filesToWrite, isNeedless, nextFile } from "../../task/proposals.ts";
import { refuse } from "../../task/refusal.ts";
import { forReview } from "../../task/settle.ts";
import {
  inForce,
  isUnderTcaf,
  pendingStep,
  type Step,
  shownRevision,
  type Task,
  underReview,
} from "../../task/state.ts";
import { builtInEnvelope } from "../../tcaf/built-in.ts";
import type { IntentOf } from "../intents.ts";
import { basisOf } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteProblems } from "../open/problems.ts";
import type { Editor, Ports } from "../ports.ts";
import { problemLines, problemNotes } from "../prompts/problems.ts";
import { readGrant, watchLaterFiles } from "../review/origins.ts";
import { runStep, type StepOptions } from "./run.ts";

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

type Authorizing = Omit<IntentOf<"authorize">, "type"> & { isDraft?: boolean; attached?: TaskEvent[] };

/** Whatever would make the write fail is refused here, before any model call. */
export async function authorize(
  open: OpenTask,
  ports: Ports,
  intent: Authorizing,
  next?: StepOptions["next"],
): Promise<Started> {
  const { task, disk, live } = open;
  const { route, isDraft } = intent;
  const wanted = intent.path ?? nextFile(task);
  // A file that already holds something to review gets that review first.
  if (
    underReview(task) !== undefined &&
    (wanted === undefined || forReview(task, disk).some(({ path }) => path === wanted))
  ) {
    await open.record(files.keep(task, disk));
    return {};
  }
  const path = files.writablePath(task, intent.path);
  requireSavedContract(ports.editor);
  const { text, ...grant } = await readGrant(open, ports.editor, path);
  const said = intent.feedback?.trim();
  const events = [
    ...(intent.attached ?? []),
    ...(await problemNotes(open, live.problems, [path])),
    ...(said ? [files.feedbackOn(task, path, `The developer asks: ${said}`)] : []),
    ...files.authorize(task, disk, { path, ...grant, isDraft }, { step: randomUUID(), route }),
    ...(route === "manual" ? await watchLaterFiles(open, ports.editor, path) : []),
  ];
  if (route === "manual") noteProblems(task, live, ports.editor);
  return start(open, ports, events, { before: text, next });
}

/** One fresh session after another. A fault, a question or an amendment ends the run, and what is drafted stays. */
export function draftAll(open: OpenTask, ports: Ports, tried: string[] = []): Promise<Started> {
  // One that the model has found to need no change waits for the developer.
  const untried = (done: string[]) =>
    filesToWrite(open.task).find((path) => !done.includes(path) && !isNeedless(open.task, path));
  const path = files.writablePath(open.task, untried(tried));
  return authorize(open, ports, { route: "session", path, isDraft: true }, async () => {
    if (mayGoOn(open.task) && untried([...tried, path])) await draftAll(open, ports, [...tried, path]);
  });
}

/** A read-only session finds the files to blame, and those are drafted. */
export async function fix(open: OpenTask, ports: Ports): Promise<Started> {
  async function next(): Promise<void> {
    if (!mayGoOn(open.task) || !nextFile(open.task)) return;
    await (isUnderTcaf(open.task) ? authorize(open, ports, { route: "session" }) : draftAll(open, ports));
  }
  const problems = await problemLines(open.target, open.live.problems);
  const message = problems ? `The editor reports these new problems:\n${problems}` : undefined;
  if (message && underReview(open.task) !== undefined) await open.record(files.keep(open.task, open.disk));
  return start(open, ports, decide.diagnose(open.task, open.disk, randomUUID(), message), { next });
}

const mayGoOn = (task: Task) =>
  task.steps.at(-1)?.end === "answered" && inForce(task) && !task.reply && underReview(task) === undefined;

/** The last step again, no broader. */
export async function retry(
  open: OpenTask,
  ports: Ports,
  { route, builtIn }: Omit<IntentOf<"retry">, "type">,
): Promise<Started> {
  const { task } = open;
  decide.requireOpen(task);
  decide.requireIdle(task);
  if (builtIn) {
    if (task.operation !== "task") refuse(`The built-in envelope cannot do "${task.operation}".`);
    const text = builtInEnvelope(task.request);
    await open.record([{ type: "enveloped", source: "built-in", text }]);
  }
  const last = task.steps.at(-1);
  if (last?.kind === "WRITE") return authorize(open, ports, { route, path: last.path });
  if (last?.kind === "DIAGNOSE" && route === "session") return fix(open, ports);
  if (last?.kind === "VALIDATE" || last?.kind === "DIAGNOSE") return validate(open, ports, route);
  return inspect(open, ports, route, { message: last?.message, contractOnly: last?.contractOnly });
}

export async function copyNextStep(open: OpenTask, ports: Ports): Promise<Started> {
  const { task } = open;
  const last = task.steps.at(-1);
  const unanswered = last?.kind === "INSPECT" && last.end !== "answered" && !inForce(task);
  if (pendingStep(task) || unanswered || !shownRevision(task)) return retry(open, ports, { route: "manual" });
  if (!inForce(task) || nextFile(task) !== undefined) return authorize(open, ports, { route: "manual" });
  if (underReview(task) !== undefined) await open.record(files.keep(task, open.disk));
  return validate(open, ports, "manual");
}

export function requireSavedContract(editor: Editor): void {
  if (editor.hasUnsavedContract()) refuse("Save or discard your edits to the contract first.");
}

async function start(open: OpenTask, ports: Ports, events: TaskEvent[], options: StepOptions = {}): Promise<Started> {
  await open.record(events);
  const step = pendingStep(open.task);
  const done = step && runStep(open, ports, step, options);
  return { copying: step?.route === "manual" ? done : undefined };
}
