import { fileChangeOf } from "../contract/revision.ts";
import { messageOf } from "../errors.ts";
import { limits } from "../limits.ts";
import type { EventOf, Fault, TaskEvent } from "../task/events.ts";
import { type Authorization, fileState, pendingStep, type Step, shownRevision, type Task } from "../task/state.ts";
import { builtInEnvelope } from "../tcaf/built-in.ts";
import { type Marker, withMarker } from "../tcaf/envelope.ts";
import { linkIn } from "../workspace/files/links.ts";
import { runEnvelope } from "../workspace/programs/runner.ts";
import { briefing } from "./briefing.ts";
import type { OpenTask } from "./open-task.ts";
import { handOver } from "./prompt.ts";
import { propose } from "./proposing.ts";
import { answered } from "./replies.ts";
import { requireSize } from "./revision.ts";
import { runSession } from "./session.ts";
import { takeSurvey } from "./side-effects.ts";

/** The effect of a started step. It runs outside the queue, never rejects, and reports back through the queue. */
export async function runStep(open: OpenTask, step: Step, targetText?: string): Promise<void> {
  const signal = open.stepSignal(step.id);
  const ifPending = (events: () => Promise<TaskEvent[]> | TaskEvent[]) =>
    open.later(async () => {
      if (pendingStep(open.task)?.id === step.id) await open.note(await events());
    });
  const failed = (fault: Fault): TaskEvent[] => [{ type: "stepEnded", step: step.id, end: "failed", fault }];
  open.live.stream = { text: "", activity: [] };

  let blame = "runner";
  try {
    const made = await makeEnvelope(open, signal);
    // The first request need not wait for this record: the queue keeps it ahead of the step's end.
    if (made) void ifPending(() => [made]);
    const message = withMarker(made?.text ?? open.task.envelope ?? "", markerOf(step));
    blame = "other";

    if (step.route === "manual") {
      const text = handOver(await briefing(open, step), message);
      const [prompt] = await Promise.all([open.put(text), takeSurvey(open, step)]);
      signal.throwIfAborted();
      await open.ports.editor.copy(text);
      return await ifPending(() => [{ type: "sent", step: step.id, prompt, rules: [] }]);
    }

    const { authorization } = open.task;
    if (authorization && isPlainDeletion(open.task, authorization)) {
      const [proposal] = await Promise.all([
        propose(open, authorization, targetText ?? "", null),
        takeSurvey(open, step),
      ]);
      return await ifPending(() => answered(open, step, "", { proposal: { ...proposal, edited: false } }));
    }

    blame = "settings";
    const settings = await open.ports.runSettings(open.task.root);
    blame = "other";
    const { text, fault, usage, answer, toolsFailed } = await runSession(open, step, {
      settings,
      message,
      targetText,
      signal,
    });
    await open.later(async () => {
      const spent: TaskEvent = { type: "spent", step: step.id, usage };
      if (pendingStep(open.task)?.id !== step.id) return open.note([spent]);
      const outcome =
        fault && !answer
          ? failed(fault)
          : await answered(open, step, text, answer).catch((error) => failed(faultOf("other", error)));
      const told: TaskEvent[] = toolsFailed
        ? [{ type: "toolsFailed", step: step.id, why: `${toolsFailed} This task goes on without tools.` }]
        : [];
      await open.note([spent, ...outcome, ...told]);
    });
  } catch (error) {
    await ifPending(() => failed(faultOf(blame, error)));
  }
}

/** It needs no model, unless the developer has since said something about it. */
const isPlainDeletion = (task: Task, { path, origin }: Authorization) =>
  fileChangeOf(shownRevision(task), path)?.action === "delete" &&
  origin.before !== null &&
  (linkIn(origin.before) !== undefined || !fileState(task, path).feedback.length);

const faultOf = (kind: string, error: unknown): Fault => ({ kind, message: messageOf(error) });

function markerOf({ kind, path = "" }: Step): Marker {
  return kind === "WRITE" ? { step: kind, path } : { step: kind };
}

/** Made once for a task, by its first step. A runner's failure never falls back to the built-in envelope. */
async function makeEnvelope(open: OpenTask, signal: AbortSignal): Promise<EventOf<"enveloped"> | undefined> {
  const { envelope, source, request, operation, root } = open.task;
  if (envelope !== undefined) return undefined;
  if (source !== "runner") return { type: "enveloped", source, text: builtInEnvelope(request) };
  const command = await open.ports.runner();
  if (!command) throw new Error("The TCAF runner is no longer on PATH, and taskContract.runner.command is not set.");
  open.live.stream?.activity.push("Run the TCAF runner");
  const text = await runEnvelope(command, { operation, target: root, request }, signal);
  requireSize(text, limits.envelopeBytes, "An envelope");
  return { type: "enveloped", source, text };
}
