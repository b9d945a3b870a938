import type { Progress, Turn } from "../../agent/agent.ts";
import { addedUsage } from "../../agent/usage.ts";
import { objectIn } from "../../replies/json.ts";
import type { Fault, Usage } from "../../task/events.ts";
import type { Step } from "../../task/state.ts";
import type { Sendable } from "../../text/sendable.ts";
import { withoutThoughts } from "../../text/thoughts.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { changesListener } from "../answers/changes-listener.ts";
import { contractListener } from "../answers/contract-listener.ts";
import type { Answer, Listener } from "../answers/listener.ts";
import { type Original, originalFor } from "../answers/write.ts";
import { asModelSees, type ReadOnlyTask } from "../open/disk.ts";
import type { OpenTask } from "../open/open-task.ts";
import { noteSurvey } from "../open/side-effects.ts";
import type { Ports, RunSettings } from "../ports.ts";
import { cutAmong, picturesFor } from "../prompts/attachments.ts";
import { briefing, rulesFor } from "../prompts/briefing.ts";
import { furtherTurn, systemPrompt } from "../prompts/prompt.ts";
import type { Briefing } from "../prompts/types.ts";
import { scriptsToTry } from "../prompts/wording.ts";
import { commandTrier, mayTry } from "../rehearsal/trying.ts";
import { asker } from "./progress.ts";
import { firstSetup, isSmall, modelName, nextSetup, type Setup } from "./setup.ts";
import { toolsFor } from "./tools.ts";

interface Session {
  step: Step;
  settings: RunSettings;
  /** The envelope and its marker. */
  message: Sendable;
  /** The text of a WRITE's file. */
  before: string;
  signal: AbortSignal;
  show(progress: Progress): void;
}

export interface StepResult {
  text: string;
  answer?: Answer;
  fault?: Fault;
  usage?: Usage;
  toolsFailed?: string;
}

/** Briefs the model, runs it and listens for its answer. If it cannot manage, tries again without tools or with less. */
export async function runSession(open: OpenTask, ports: Ports, session: Session): Promise<StepResult> {
  const { step, settings, message, before, signal, show } = session;
  const { live } = open;
  const project = asModelSees(open);
  const original = await originalFor(project, step, before);
  const tell = (text: string) => show({ type: "activity", text });
  const ask = asker(live, () => open.publish());
  let usage: Usage = { finishReason: "", iterations: 0, inputTokens: 0, outputTokens: 0 };
  let surveying: Promise<void> | undefined;
  let passage: number | undefined;
  let hasInvented = false;
  let tryCommand = mayTry(open.task, ports, settings.policy) ? commandTrier(open, ports, step, ask) : undefined;

  for (let setup = await firstSetup(open, step, settings, ports.agent); ; ) {
    const { dialect, budget, traits, window, resume } = setup;
    const { instructions, policy } = settings;
    let rules = await rulesFor(project, step, window / 6);
    const fixed = [message, instructions, ...rules.map(({ text }) => text)].join().length + dialect.overhead;
    // The last quarter of the window is for the reply, and for what the tools read.
    const room = Math.max(1000, window * 0.75 - fixed);
    const { wording } = dialect;
    const brief = await briefing(
      asModelSees(open),
      step,
      { room, wording, budget, resume, policy, signal, mayTry: tryCommand !== undefined, passage, hasInvented },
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
      resume,
      contextTokens: traits.contextTokens,
      keep: step.kind === "INSPECT",
      readOnly: step.kind !== "WRITE",
      prompt: resume ? await sendable(project.target, furtherTurn(step)) : message,
      images: await picturesFor(project, step, setup),
      tools: [
        ...(await toolsFor(open, ports, { step, policy, callCharacters: Math.max(3000, window / 4), ask, tryCommand })),
        ...(listener?.tools ?? []),
      ],
    };

    function onSent(system: string, tools: string[]): void {
      const text = `# System\n\n${system}\n\n# Tools\n\n${tools.join(", ") || "None"}\n\n# Message\n\n${turn.prompt}`;
      const { model, withoutTools } = turn;
      const cut = cutAmong(brief);
      const facts = { step: step.id, model: modelName(model), rules: rules.map(({ path }) => path), withoutTools };
      void open.later(async () =>
        open.note([{ type: "sent", prompt: (await open.contents.put(text).catch(ports.log)) ?? "", cut, ...facts }]),
      );
      if (brief.shown.length) tell(`Starting from ${brief.shown.map(({ path }) => path).join(", ")}`);
      if (step.kind !== "INSPECT") surveying ??= noteSurvey(open, step, ports.log);
    }
    signal.throwIfAborted();
    const result = await ports.agent.run(turn, {
      signal,
      sendable: (text) => sendable(project.target, text),
      approve: ({ server, tool, input }) =>
        ask({ kind: "call", title: `Call ${tool} on the MCP server ${server}`, input }, signal),
      async hear(text) {
        const remedy = await listener?.hear(withoutThoughts(text));
        if (remedy) tell(`Ask again: ${remedy.split("\n", 1)[0]}`);
        return remedy;
      },
      onProgress(progress) {
        show(progress);
        if (progress.type === "sent") onSent(progress.system, progress.tools);
        if (progress.type === "called") void open.later(() => open.note([{ ...progress, step: step.id }]));
      },
    });
    // The survey must describe the project as it was before this step's write.
    await surveying;

    usage = { ...addedUsage(usage, result), finishReason: result.finishReason };
    const { answer, misshapen } = listener ?? {};
    // A model without tools may first ask for a script, or choose a passage. It is then asked afresh, once.
    const asked = (turn.withoutTools && !answer && objectIn(withoutThoughts(result.text))) || {};
    const script = scriptsToTry(brief).find((each) => each === asked.run);
    if (script && tryCommand) {
      tell(`Try ${script}`);
      await tryCommand(script, signal);
      [tryCommand, setup] = [undefined, { ...setup, resume: false }];
      continue;
    }
    if (brief.target?.form === "choice" && "passage" in asked) {
      passage = Number(asked.passage) || 0;
      continue;
    }
    if (listener?.hasInvented) {
      tell("Ask again, since the contract names a file that does not exist");
      [hasInvented, setup] = [true, { ...setup, resume: false }];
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
  const { authorization } = open.task;
  if (brief.step.kind === "WRITE")
    return authorization && dialect.writeListener({ open, authorization, original }, brief);
  if (brief.step.kind !== "INSPECT") return changesListener(brief);
  return open.task.operation === "task" ? contractListener(open.target, brief, isSmall(traits)) : undefined;
}
