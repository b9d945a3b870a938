import { hash } from "node:crypto";
import type { Agent, Turn } from "../agent/agent.ts";
import { addedUsage } from "../agent/usage.ts";
import { asModelSees, type ReadOnlyTask } from "../project/disk.ts";
import { isWrite } from "../task/jobs.ts";
import type { Usage } from "../task/values.ts";
import { withoutThoughts } from "../text/thoughts.ts";
import { sendable } from "../workspace/reading/door.ts";
import { changesListener } from "./listeners/changes-listener.ts";
import { contractListener } from "./listeners/contract-listener.ts";
import type { Listener } from "./listeners/listener.ts";
import { type Original, originalFor } from "./listeners/write.ts";
import { cutAmong, picturesFor } from "./prompts/attachments.ts";
import { briefing, rulesFor } from "./prompts/briefing.ts";
import { furtherTurn, systemPrompt } from "./prompts/prompt.ts";
import type { Briefing } from "./prompts/types.ts";
import type { StepRequest, StepResult } from "./request.ts";
import { firstSetup, isSmall, modelName, nextSetup, type Setup } from "./setup.ts";
import type { Learned } from "./small/asking-afresh.ts";
import { learnedFrom } from "./small/asking-afresh.ts";
import { toolsFor } from "./tools/step-tools.ts";

/** Briefs the model, runs it and listens for its answer. If it cannot manage, tries again without tools or with less. */
export async function runSession(agent: Agent, request: StepRequest): Promise<StepResult> {
  const { step, settings, message, before, signal, help } = request;
  const project = asModelSees(request.project);
  const original = await originalFor(project, step, before);
  const tell = (text: string) => request.onProgress({ type: "activity", text });
  let usage: Usage = { finishReason: "", iterations: 0, inputTokens: 0, outputTokens: 0 };
  let learned: Learned = { mayTry: help.trying !== undefined };

  for (let setup = await firstSetup(request, agent); ; ) {
    const { dialect, budget, traits, window, resume } = setup;
    const { instructions, policy } = settings;
    let rules = await rulesFor(project, step, window / 6);
    const fixed = [message, instructions, ...rules.map(({ text }) => text)].join().length + dialect.overhead;
    // The last quarter of the window is for the reply, and for what the tools read.
    const room = Math.max(1000, window * 0.75 - fixed);
    const { wording } = dialect;
    const brief = await briefing(
      asModelSees(request.project),
      step,
      { room, wording, budget, resume, policy, signal, ...learned },
      original.hidden.text,
    );
    // Only now is it known which files INSPECT is about.
    if (step.kind === "INSPECT" && brief.shown.length) rules = await rulesFor(project, step, window / 6, brief.shown);
    const listener = listenerFor(project, setup, brief, original);
    const turn: Turn = {
      ...settings,
      ...(await systemPrompt(project.target, { ...brief, instructions, rules, resume })),
      ...dialect.request(brief),
      sessionId: step.session,
      cacheKey: hash("sha256", project.task.id).slice(0, 32),
      resume,
      contextTokens: traits.contextTokens,
      keep: step.kind === "INSPECT",
      readOnly: step.kind !== "WRITE",
      prompt: resume ? await sendable(project.target, furtherTurn(step)) : message,
      images: await picturesFor(project, step, setup),
      tools: [...(await toolsFor(request, Math.max(3000, window / 4), learned.mayTry)), ...(listener?.tools ?? [])],
    };

    function onSent(system: string, tools: string[]): void {
      request.onSent({
        prompt: `# System\n\n${system}\n\n# Tools\n\n${tools.join(", ") || "None"}\n\n# Message\n\n${turn.prompt}`,
        model: modelName(turn.model),
        rules: rules.map(({ path }) => path),
        cut: cutAmong(brief),
        withoutTools: turn.withoutTools,
      });
      if (brief.shown.length) tell(`Starting from ${brief.shown.map(({ path }) => path).join(", ")}`);
    }
    signal.throwIfAborted();
    const result = await agent.run(turn, {
      signal,
      sendable: (text) => sendable(project.target, text),
      approve: help.mayCall,
      beforeRequest: request.beforeRequest,
      onUsage: (spent) => request.onUsage({ ...addedUsage(usage, spent), finishReason: "" }),
      async hear(text) {
        const remedy = await listener?.hear(withoutThoughts(text));
        if (remedy) tell(`Ask again: ${remedy.split("\n", 1)[0]}`);
        return remedy;
      },
      onProgress(progress) {
        request.onProgress(progress);
        if (progress.type === "sent") onSent(progress.system, progress.tools);
      },
    });

    usage = { ...addedUsage(usage, result), finishReason: result.finishReason };
    const { answer, misshapen } = listener ?? {};
    const more = await learnedFrom(request, brief, listener, turn.withoutTools && !answer ? result.text : "");
    if (more) {
      learned = { ...learned, ...more };
      if (more.passage === undefined) setup = { ...setup, resume: false };
      continue;
    }
    const again = !answer && !signal.aborted && nextSetup(setup, settings, result, misshapen);
    if (!again) {
      const remedy = result.fault?.kind === "tools" ? ' Set taskContract.model.tools to "auto" or "off".' : "";
      const fault = result.fault && { kind: result.fault.kind, message: result.fault.message + remedy };
      return { text: result.text, answer, fault, usage, toolsFailed: setup.toolsFailed };
    }
    setup = again.setup;
    tell(again.why);
  }
}

/** There is none for the reports of TCAF's other operations, which are plain text. */
function listenerFor(
  open: ReadOnlyTask,
  { dialect, traits }: Setup,
  brief: Briefing,
  original: Original,
): Listener | undefined {
  const { step } = brief;
  if (isWrite(step)) return dialect.writeListener({ open, step, original }, brief);
  if (brief.step.kind !== "INSPECT") return changesListener(brief);
  return open.task.operation === "task" ? contractListener(open.target, brief, isSmall(traits)) : undefined;
}
