import { randomUUID } from "node:crypto";
import * as decide from "../../task/decide.ts";
import type { Route, TaskEvent } from "../../task/events.ts";
import { refuse } from "../../task/refusal.ts";
import { forReview } from "../../task/settle.ts";
import { inForce, nextFile, pendingStep, shownRevision, underReview } from "../../task/state.ts";
import { builtInEnvelope } from "../../tcaf/built-in.ts";
import type { IntentOf } from "../intents.ts";
import { basisOf } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import { problemNotes } from "../open/side-effects.ts";
import type { Editor, Ports } from "../ports.ts";
import { readOrigin, watchLaterFiles } from "../review/origins.ts";
import { runStep } from "./run.ts";

export interface Started {
  /** Resolves once a step for Cline's own extension is on the clipboard. */
  copying?: Promise<void>;
}

export function inspect(open: OpenTask, ports: Ports, route: Route, message?: string): Promise<Started> {
  return start(open, ports, decide.inspect(open.task, { step: randomUUID(), route }, message));
}

export async function validate(open: OpenTask, ports: Ports, route: Route): Promise<Started> {
  return start(open, ports, decide.validate(open.task, await basisOf(open, ports.log), { step: randomUUID(), route }));
}

/** Whatever would make the write fail is refused here, before any model call. */
export async function authorize(
  open: OpenTask,
  ports: Ports,
  intent: Omit<IntentOf<"authorize">, "type">,
): Promise<Started> {
  const { task } = open;
  const reviewed = underReview(task);
  const next = intent.path ?? nextFile(task);
  // A file that already holds something to review gets that review first.
  if (reviewed !== undefined && (next === undefined || forReview(task, open.disk).some(({ path }) => path === next))) {
    await open.record(decide.keep(task, open.disk));
    return {};
  }
  const path = decide.writablePath(task, intent.path);
  requireSavedContract(ports.editor);
  const { origin, text } = await readOrigin(open, ports.editor, path);
  const said = intent.feedback?.trim();
  const notes: TaskEvent[] = said ? [{ type: "noted", path, feedback: { text: `The developer asks: ${said}` } }] : [];
  const events = decide.authorize(task, open.disk, path, origin, { step: randomUUID(), route: intent.route });
  const watched = intent.route === "manual" ? await watchLaterFiles(open, ports.editor, path) : [];
  const started = await start(
    open,
    ports,
    [...problemNotes(task, open.live, path), ...notes, ...events, ...watched],
    text,
  );
  open.live.problemsBefore = intent.route === "manual" ? ports.editor.problems(task.root) : undefined;
  return started;
}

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
  if (last?.kind === "VALIDATE") return validate(open, ports, route);
  return inspect(open, ports, route, last?.message);
}

export async function copyNextStep(open: OpenTask, ports: Ports): Promise<Started> {
  const { task } = open;
  const last = task.steps.at(-1);
  const unanswered = last?.kind === "INSPECT" && last.end !== "answered" && !inForce(task);
  if (pendingStep(task) || unanswered || !shownRevision(task)) return retry(open, ports, { route: "manual" });
  if (!inForce(task) || nextFile(task) !== undefined) return authorize(open, ports, { route: "manual" });
  if (underReview(task) !== undefined) await open.record(decide.keep(task, open.disk));
  return validate(open, ports, "manual");
}

export function requireSavedContract(editor: Editor): void {
  if (editor.hasUnsavedContract()) refuse("Save or discard your edits to the contract first.");
}

async function start(open: OpenTask, ports: Ports, events: TaskEvent[], targetText?: string): Promise<Started> {
  await open.record(events);
  const step = pendingStep(open.task);
  const done = step && runStep(open, ports, step, targetText);
  return { copying: step?.route === "manual" ? done : undefined };
}
