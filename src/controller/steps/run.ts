import { FaultError, type FaultKind, faultOf } from "../../agent/agent.ts";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { draftFor } from "../../task/drafts.ts";
import type { Fault, TaskEvent } from "../../task/events.ts";
import { requireSize } from "../../task/refusal.ts";
import { reopenGenerated } from "../../task/settle.ts";
import { pendingStep, type Step } from "../../task/state.ts";
import { builtInEnvelope } from "../../tcaf/built-in.ts";
import type { Marker } from "../../tcaf/envelope.ts";
import { runEnvelope } from "../../workspace/programs/runner.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import { interpret } from "../answers/interpret.ts";
import { byReplacing } from "../answers/replacing.ts";
import { asModelSees, type ReadOnlyTask } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteSurvey } from "../open/side-effects.ts";
import type { Ports } from "../ports.ts";
import { cutAmong } from "../prompts/attachments.ts";
import { briefing } from "../prompts/briefing.ts";
import { handOver, stepMessage } from "../prompts/prompt.ts";
import { unsavedEdits, withoutModel } from "../review/proposing.ts";
import { streamTo } from "./progress.ts";
import { runSession, type StepResult } from "./session.ts";

/** A started step, from its envelope to its end. It runs outside the queue, never rejects, and reports through it. `before` is the text of a WRITE's file. */
export async function runStep(open: OpenTask, ports: Ports, step: Step, before = "") {
  const { task } = open;
  const isPending = () => pendingStep(open.task)?.id === step.id;
  const signal = open.signalWhile(isPending);
  const note = (event: TaskEvent) => open.later(() => open.note(isPending() ? [event] : []));
  const show = streamTo(open.live, () => open.publish());
  let outcome: StepResult;

  try {
    await lookForSecrets(open.target);
    if (task.envelope === undefined && task.source === "runner")
      show({ type: "activity", text: "Run the TCAF runner" });
    const envelope = task.envelope ?? (await makeEnvelope(open, ports.runner, signal).catch(blame("runner")));
    // The first request need not wait for this record: the queue keeps it ahead of the step's end.
    if (task.envelope === undefined) void note({ type: "enveloped", source: task.source, text: envelope });
    const message = await stepMessage(open.target, envelope, markerOf(step));

    const { authorization } = task;
    const proposal = authorization && (await withoutModel(open, step, authorization, before));
    const answer = proposal ? { proposal } : authorization && (await byReplacing(open, step, authorization));
    if (answer) {
      await noteSurvey(open, step, ports.log);
      outcome = { text: "", answer };
    } else if (step.route === "manual") {
      const brief = await briefing(asModelSees(open), step);
      const text = await handOver(open.target, brief, message);
      const [prompt] = await Promise.all([open.contents.put(text), noteSurvey(open, step, ports.log)]);
      signal.throwIfAborted();
      await ports.editor.copy(text);
      // The step stays pending, until a reply is pasted or its file changes.
      return await note({ type: "sent", step: step.id, prompt, rules: [], cut: cutAmong(brief) });
    } else {
      const settings = await ports.runSettings(task.root).catch(blame("settings"));
      outcome = await runSession(open, ports, { step, settings, message, before, signal, show });
    }
  } catch (error) {
    outcome = { text: "", fault: faultOf(error) };
  }

  await open.later(async () => {
    const spent: TaskEvent[] = outcome.usage ? [{ type: "spent", step: step.id, usage: outcome.usage }] : [];
    if (step.path && draftFor(open.task, step.path)) await open.note(await unsavedEdits(open, ports.editor));
    if (!isPending()) return open.note(spent);
    await open.note([...spent, ...(await endingOf(open, step, outcome))]);
    if (step.path && draftFor(open.task, step.path)) await open.note(reopenGenerated(open.task, step.path));
  });
}

/** An answer stands even if a further try then failed. */
async function endingOf({ task, target }: ReadOnlyTask, step: Step, { text, answer, fault, toolsFailed }: StepResult) {
  const failed = (fault: Fault): TaskEvent[] => [{ type: "stepEnded", step: step.id, end: "failed", fault }];
  const events =
    fault && !answer
      ? failed(fault)
      : await interpret(task, target, step, text, answer).catch((error) => failed(faultOf(error)));
  if (toolsFailed)
    events.push({ type: "toolsFailed", step: step.id, why: `${toolsFailed} This task goes on without tools.` });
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
