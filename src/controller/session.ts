import type { Progress, TurnResult } from "../agent/agent.ts";
import { offers } from "../agent/policy.ts";
import type { Proposal } from "../task/events.ts";
import type { Step } from "../task/state.ts";
import { readTools } from "../workspace/reads.ts";
import { projectRules } from "../workspace/rules.ts";
import { askDeveloper } from "./calls.ts";
import { runCommandsTool } from "./checks.ts";
import type { OpenTask } from "./open-task.ts";
import type { RunSettings } from "./ports.ts";
import { type Briefing, furtherTurn, systemPrompt } from "./prompt.ts";
import { proposeTool } from "./proposing.ts";
import { takeSurvey } from "./side-effects.ts";

interface SessionInput {
  settings: RunSettings;
  brief: Briefing;
  /** The envelope and its marker. */
  message: string;
  targetText?: string;
  signal: AbortSignal;
}

const shownCharacters = 4000;
const shownActivities = 100;

/** One turn of a Cline session, with only the tools that its step allows. */
export async function runSession(
  open: OpenTask,
  step: Step,
  { settings: { instructions, ...settings }, brief, message, targetText = "", signal }: SessionInput,
): Promise<{ result: TurnResult; proposal?: Proposal }> {
  const { task, target, live } = open;
  const rules = await projectRules(target);
  const resume = step.session !== step.id;
  const prompt = resume ? furtherTurn(step.message) : message;
  const stream = live.stream ?? { text: "", activity: [] };
  let proposal: Proposal | undefined;
  let surveyed: Promise<void> | undefined;

  const tools = readTools(target);
  if (step.kind === "WRITE" && task.authorization) {
    tools.push(proposeTool(open, task.authorization, targetText, (made) => (proposal = made)));
  }
  if (step.kind !== "INSPECT" && offers(settings.policy, "run_commands")) tools.push(...runCommandsTool(open));

  const recordSent = (sent: Extract<Progress, { type: "sent" }>) =>
    open.later(async () => {
      const text = `# System\n\n${sent.system}\n\n# Tools\n\n${sent.tools.join(", ")}\n\n# Message\n\n${prompt}`;
      const model = `${settings.model.provider} · ${settings.model.id}`;
      const paths = rules.map((rule) => rule.path);
      await open.record([{ type: "sent", step: step.id, prompt: await open.put(text), model, rules: paths }]);
    });

  function onProgress(progress: Progress): void {
    stream.retry = progress.type === "retry" ? progress.text : undefined;
    if (progress.type === "text") stream.text = (stream.text + progress.text).slice(-shownCharacters);
    if (progress.type === "activity") {
      stream.activity = [...stream.activity, progress.text].slice(-shownActivities);
      stream.text &&= `${stream.text.trimEnd()}\n\n`;
    }
    if (progress.type === "sent") {
      void recordSent(progress);
      if (step.kind !== "INSPECT") surveyed ??= takeSurvey(open, step);
    }
    open.loop.publish();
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
      readOnly: step.kind !== "WRITE",
    },
    {
      signal,
      onProgress,
      approve: ({ server, tool, input }) =>
        askDeveloper(open, `Call ${tool} on the MCP server ${server}`, input, signal),
    },
  );
  // The survey must describe the project as it was before this step's write.
  await surveyed;
  return { result, proposal };
}
