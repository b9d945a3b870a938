import type { Model, Progress } from "../agent/agent.ts";
import { offers } from "../agent/policy.ts";
import { withoutThoughts } from "../replies/thoughts.ts";
import type { Step } from "../task/state.ts";
import { projectRules } from "../workspace/reading/rules.ts";
import { readTools } from "../workspace/reading/tools.ts";
import { briefing } from "./briefing.ts";
import { askDeveloper } from "./calls.ts";
import { runCommandsTool } from "./checks.ts";
import type { Listener } from "./listener.ts";
import type { OpenTask } from "./open-task.ts";
import type { RunSettings } from "./ports.ts";
import { type Briefing, furtherTurn, systemPrompt } from "./prompt.ts";
import { writeListener } from "./proposing.ts";
import { takeSurvey } from "./side-effects.ts";
import { contractListener } from "./submitting.ts";

export interface TurnInput {
  settings: RunSettings;
  /** The envelope and its marker. */
  message: string;
  targetText?: string;
  signal: AbortSignal;
}

interface Way {
  contextTokens?: number;
  /** Characters for the prompt and the reply together. */
  window: number;
  withoutTools: boolean;
  resume: boolean;
}

const shownCharacters = 4000;
const shownActivities = 100;

export const modelName = ({ provider, id }: Model) => `${provider} · ${id}`;

/** One try at a step: briefs the model, offers only the tools that the step allows, and listens for its answer. */
export async function runTurn(
  open: OpenTask,
  step: Step,
  input: TurnInput,
  { window, withoutTools, resume, contextTokens }: Way,
) {
  const { message, targetText = "", signal } = input;
  const { instructions, ...settings } = input.settings;
  const { target, live } = open;
  const rules = await projectRules(target, window / 6);
  // The rest of the window is for the reply, for what the tools read, and for our own words and schemas.
  const fixed = [message, instructions, ...rules.map(({ text }) => text)].join().length + (withoutTools ? 1000 : 3000);
  const room = Math.max(1000, window * 0.75 - fixed);
  const brief = await briefing(open, step, { room, withoutTools, resume, policy: settings.policy, signal }, targetText);
  const listener = listenerFor(open, brief, targetText);
  const prompt = resume ? furtherTurn(step.message) : message;
  const stream = live.stream ?? { text: "", activity: [] };
  let surveyed: Promise<void> | undefined;

  const tools = [...readTools(target, Math.max(3000, window / 4)), ...(listener?.tools ?? [])];
  if (step.kind !== "INSPECT" && offers(settings.policy, "run_commands")) tools.push(...runCommandsTool(open));

  const recordSent = (sent: Extract<Progress, { type: "sent" }>) =>
    open.later(async () => {
      const text = `# System\n\n${sent.system}\n\n# Tools\n\n${sent.tools.join(", ") || "None"}\n\n# Message\n\n${prompt}`;
      const facts = { model: modelName(settings.model), rules: rules.map((rule) => rule.path), withoutTools };
      await open.note([
        { type: "sent", step: step.id, prompt: (await open.put(text).catch(open.log)) ?? "", ...facts },
      ]);
    });

  function note(activity: string): void {
    stream.activity = [...stream.activity, activity].slice(-shownActivities);
    stream.text &&= `${stream.text.trimEnd()}\n\n`;
  }

  function onProgress(progress: Progress): void {
    stream.retry = progress.type === "retry" ? progress.text : undefined;
    if (progress.type === "text") stream.text = (stream.text + progress.text).slice(-shownCharacters);
    if (progress.type === "activity") note(progress.text);
    if (progress.type === "called")
      void open.later(() => open.note([{ type: "called", step: step.id, call: progress.call }]));
    if (progress.type === "sent") {
      void recordSent(progress);
      if (brief.shown.length) note(`Start with ${brief.shown.map(({ path }) => path).join(", ")}`);
      if (step.kind !== "INSPECT") surveyed ??= takeSurvey(open, step);
    }
    open.loop.publish();
  }

  async function hear(text: string): Promise<string | undefined> {
    const remedy = await listener?.hear(withoutThoughts(text));
    if (remedy) onProgress({ type: "activity", text: `Ask again: ${remedy.split("\n", 1)[0]}` });
    return remedy;
  }

  signal.throwIfAborted();
  const result = await open.ports.agent.run(
    {
      ...settings,
      sessionId: step.session,
      resume,
      keep: step.kind === "INSPECT",
      system: systemPrompt({ ...brief, instructions, rules, resume }),
      prompt,
      tools,
      withoutTools,
      contextTokens,
      // A small model can repeat itself for as long as its window lasts, which on a processor is hours.
      ...(withoutTools && { replySchema: listener?.replySchema, replyTokens: 4096 }),
      readOnly: step.kind !== "WRITE",
    },
    {
      signal,
      onProgress,
      hear,
      approve: ({ server, tool, input }) =>
        askDeveloper(open, `Call ${tool} on the MCP server ${server}`, input, signal),
    },
  );
  // The survey must describe the project as it was before this step's write.
  await surveyed;
  return { result, listener };
}

/** A review, and the report of one of TCAF's other operations, is plain text. */
function listenerFor(open: OpenTask, brief: Briefing, targetText: string): Listener | undefined {
  const { authorization, operation } = open.task;
  if (brief.step.kind === "WRITE") return authorization && writeListener(open, authorization, targetText, brief);
  return brief.step.kind === "INSPECT" && operation === "task"
    ? contractListener(open.target, brief.revision)
    : undefined;
}
