import type { Progress } from "../../agent/agent.ts";
import { FaultError, type FaultKind, faultOf } from "../../agent/agent.ts";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { cutAmong } from "../../model/prompts/attachments.ts";
import { briefing } from "../../model/prompts/briefing.ts";
import { handOver, stepMessage } from "../../model/prompts/prompt.ts";
import type { StepResult } from "../../model/request.ts";
import { sessionsAtOnce } from "../../model/setup.ts";
import { asModelSees, type ReadOnlyTask } from "../../project/disk.ts";
import { draftFor } from "../../task/drafts.ts";
import type { TaskEvent } from "../../task/events.ts";
import { isOpen, isWrite, jobEnded, stepOf } from "../../task/jobs.ts";
import { refuse, requireSize } from "../../task/refusal.ts";
import { reopenGenerated } from "../../task/settle.ts";
import type { Step } from "../../task/state.ts";
import type { Fault } from "../../task/values.ts";
import { builtInEnvelope } from "../../tcaf/built-in.ts";
import type { Marker } from "../../tcaf/envelope.ts";
import { runEnvelope } from "../../workspace/programs/runner.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteSurvey } from "../open/side-effects.ts";
import type { Ports } from "../ports.ts";
import { unsavedEdits, withoutModel } from "../review/proposing.ts";
import { byReplacing } from "../review/replacing.ts";
import { helpFor } from "../steps/help.ts";
import { interpret } from "../steps/interpret.ts";
import { withinLimit } from "../steps/spending.ts";
import type { RunningJob } from "./run-job.ts";
import { runJob } from "./run-job.ts";
import { addTo } from "./stream.ts";

/** Starts the step that `events` describe, and takes it from its envelope to its end. `before` is a WRITE's text. */
export const runStep = (open: OpenTask, ports: Ports, events: TaskEvent[], before = "") =>
  runJob(open, events, async (job) => {
    const step = stepOf(open.task, job.id) ?? refuse("The step has not started.");
    const result = await resultOf(open, ports, job, step, before);
    return result && (() => endingOf(open, ports, step, result));
  });

/** Undefined for a step that is with Cline's own extension. That stays open, until a reply is pasted or its file changes. */
async function resultOf(open: OpenTask, ports: Ports, job: RunningJob, step: Step, before: string) {
  const { task, target, live } = open;
  const { signal } = job;
  function onProgress(progress: Progress): void {
    addTo(job.stream, progress);
    open.publish();
    if (progress.type === "called") void job.record({ ...progress, job: job.id });
  }
  await lookForSecrets(target);
  if (task.envelope === undefined && task.source === "runner")
    onProgress({ type: "activity", text: "Run the TCAF runner" });
  const envelope = task.envelope ?? (await makeEnvelope(open, ports.runner, signal).catch(blame("runner")));
  signal.throwIfAborted();
  // The first request need not wait for this record: the queue keeps it ahead of the step's end.
  if (task.envelope === undefined) void job.record({ type: "enveloped", source: task.source, text: envelope });
  const message = await stepMessage(target, envelope, markerOf(step));
  const survey = () => noteSurvey(open, job, step, ports.log);

  const mayNeedNoModel = isWrite(step) && !step.threads;
  const proposal = mayNeedNoModel ? await withoutModel(open, step, before) : undefined;
  const answer = proposal ? { proposal } : mayNeedNoModel ? await byReplacing(open, step) : undefined;
  if (answer) return survey().then((): StepResult => ({ text: "", answer }));
  if (step.route === "manual") {
    const brief = await briefing(asModelSees(open), step);
    const text = await handOver(target, brief, message);
    const [prompt] = await Promise.all([open.contents.put(text), survey()]);
    signal.throwIfAborted();
    await ports.editor.copy(text);
    return void (await job.record({ type: "sent", job: job.id, prompt, rules: [], cut: cutAmong(brief) }));
  }

  const settings = await ports.runSettings(task.root).catch(blame("settings"));
  widen(open, sessionsAtOnce(settings));
  const beforeRequest = () => withinLimit(open, job, settings.spendingLimit);
  // A step that starts at the limit waits before it is briefed, so that nothing is recorded as sent.
  await beforeRequest();
  let surveying: Promise<void> | undefined;
  let recording: Promise<void> | undefined;
  const result = await ports.askModel({
    ...{ project: open, step, settings, message, before, signal, memory: live, onProgress, beforeRequest },
    help: await helpFor(open, ports, job, settings.policy),
    onUsage(usage) {
      job.stream.cost = usage.cost;
      void job.record({ type: "spent", job: job.id, usage });
    },
    onSent(sent) {
      const storing = Promise.all([open.contents.put(sent.prompt).catch(ports.log), recording]);
      recording = storing.then(([prompt = ""]) => job.record({ type: "sent", job: job.id, ...sent, prompt }));
      if (step.kind !== "INSPECT") surveying ??= survey();
    },
  });
  // The survey must describe the project as it was before this step's write.
  await Promise.all([surveying, recording]);
  if (result.usage) void job.record({ type: "spent", job: job.id, usage: result.usage });
  return result;
}

/** Reading the settings can take a call to the model's server, so the queue learns this number from a session. */
function widen(open: OpenTask, atOnce: number): void {
  const { goal } = open.live;
  if (!goal || goal.atOnce === atOnce) return;
  goal.atOnce = atOnce;
  void open.later(async () => {});
}

/** An answer stands even if a further try then failed. */
async function endingOf(open: OpenTask, { editor, log }: Ports, step: Step, result: StepResult): Promise<TaskEvent[]> {
  const { text, answer, fault, toolsFailed } = result;
  // What is typed in the draft that this step would replace is stored first, and stops the step.
  if (step.path && draftFor(open.task, step.path))
    await open.recordFact((await unsavedEdits(open, editor).catch(log)) ?? []);
  if (!isOpen(open.task, step.id)) return [];
  const failed = (fault: Fault): TaskEvent[] => [{ ...jobEnded(step.id, "failed"), fault }];
  const events =
    fault && !answer
      ? failed(fault)
      : await interpret(open, step, text, answer).catch((error) => failed(faultOf(error)));
  if (events.some(({ type }) => type === "draftMade")) events.push(...reopenGenerated(open.task, step.path));
  if (toolsFailed)
    events.push({ type: "toolsFailed", job: step.id, why: `${toolsFailed} This task goes on without tools.` });
  return events;
}

/** Made once for a task, by its first step. A runner's failure never falls back to the built-in envelope. */
async function makeEnvelope({ task, target }: ReadOnlyTask, runner: Ports["runner"], signal: AbortSignal) {
  const { source, operation, root } = task;
  const request = await sendable(target, task.request);
  if (source !== "runner") return builtInEnvelope(request);
  const command = await runner();
  if (!command) throw new Error("The TCAF runner is no longer on PATH, and taskContract.runner.command is not set.");
  const text = await runEnvelope(command, { operation, target: root, request }, signal);
  requireSize(text, limits.envelopeBytes, "An envelope");
  return text;
}

const blame = (kind: FaultKind) => (error: unknown) => Promise.reject(new FaultError(kind, messageOf(error)));

/** TCAF has no marker for a diagnosis, which like a validation only reads the result of the work. */
const markerOf = ({ kind, path = "" }: Step): Marker =>
  kind === "WRITE" ? { step: kind, path } : { step: kind === "INSPECT" ? kind : "VALIDATE" };
