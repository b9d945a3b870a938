import { randomUUID } from "node:crypto";
import * as decide from "../task/decide.ts";
import type { Route, TaskEvent } from "../task/events.ts";
import { refuse } from "../task/refusal.ts";
import { forReview } from "../task/settle.ts";
import { inForce, nextFile, pendingStep, shownRevision, underReview } from "../task/state.ts";
import { builtInEnvelope } from "../tcaf/built-in.ts";
import { basisOf } from "./disk.ts";
import type { IntentOf } from "./intents.ts";
import type { OpenTask } from "./open-task.ts";
import { readOrigin, watchLaterFiles } from "./origins.ts";
import { runStep } from "./run-step.ts";
import { problemNotes } from "./side-effects.ts";
import { keep } from "./writing.ts";

export interface Started {
  /** Resolves once a step for Cline's own extension is on the clipboard. */
  copying?: Promise<void>;
}

export function inspect(open: OpenTask, route: Route, message?: string): Promise<Started> {
  return start(open, decide.inspect(open.task, { step: randomUUID(), route }, message));
}

export async function validate(open: OpenTask, route: Route): Promise<Started> {
  return start(open, decide.validate(open.task, await basisOf(open), { step: randomUUID(), route }));
}

/** Whatever would make the write fail is refused here, before any model call. */
export async function authorize(open: OpenTask, intent: Omit<IntentOf<"authorize">, "type">): Promise<Started> {
  const { task } = open;
  const reviewed = underReview(task);
  const next = intent.path ?? nextFile(task);
  // A file that already holds something to review gets that review first.
  if (reviewed !== undefined && (next === undefined || forReview(task, open.disk).some(({ path }) => path === next))) {
    await keep(open);
    return {};
  }
  const path = decide.writablePath(task, intent.path);
  if (open.ports.editor.hasUnsavedContract()) refuse("Save or discard your edits to the contract first.");
  const [{ origin, text }] = await Promise.all([
    readOrigin(open, path),
    reviewed !== undefined && open.store(reviewed),
  ]);
  const said = intent.feedback?.trim();
  const notes: TaskEvent[] = said ? [{ type: "noted", path, feedback: { text: `The developer asks: ${said}` } }] : [];
  const events = decide.authorize(task, open.disk, path, origin, { step: randomUUID(), route: intent.route });
  const watched = intent.route === "manual" ? await watchLaterFiles(open, path) : [];
  const started = await start(open, [...problemNotes(open, path), ...notes, ...events, ...watched], text);
  open.problemsBefore = intent.route === "manual" ? open.ports.editor.problems(task.root) : undefined;
  return started;
}

/** The last step again, no broader. */
export async function retry(open: OpenTask, { route, builtIn }: Omit<IntentOf<"retry">, "type">): Promise<Started> {
  const { task } = open;
  decide.requireOpen(task);
  decide.requireIdle(task);
  if (builtIn) {
    if (task.operation !== "task") refuse(`The built-in envelope cannot do "${task.operation}".`);
    const text = builtInEnvelope(task.request);
    await open.record([{ type: "enveloped", source: "built-in", text }]);
  }
  const last = task.steps.at(-1);
  if (last?.kind === "WRITE") return authorize(open, { route, path: last.path });
  if (last?.kind === "VALIDATE") return validate(open, route);
  return inspect(open, route, last?.message);
}

export async function copyNextStep(open: OpenTask): Promise<Started> {
  const { task } = open;
  const last = task.steps.at(-1);
  const unanswered = last?.kind === "INSPECT" && last.end !== "answered" && !inForce(task);
  if (pendingStep(task) || unanswered || !shownRevision(task)) return retry(open, { route: "manual" });
  if (!inForce(task) || nextFile(task) !== undefined) return authorize(open, { route: "manual" });
  if (underReview(task) !== undefined) await keep(open);
  return validate(open, "manual");
}

async function start(open: OpenTask, events: TaskEvent[], targetText?: string): Promise<Started> {
  await open.record(events);
  const step = pendingStep(open.task);
  const done = step && runStep(open, step, targetText);
  return { copying: step?.route === "manual" ? done : undefined };
}
