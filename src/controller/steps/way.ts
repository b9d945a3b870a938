import type { Agent, Model, Traits, TurnResult } from "../../agent/agent.ts";
import type { Step, Task } from "../../task/state.ts";
import type { Live } from "../live.ts";
import type { RunSettings } from "../ports.ts";

/** How a session is held so that its model can manage: with or without tools, and within its window. */
export interface Way {
  contextTokens?: number;
  /** Characters for the prompt and the reply together. */
  window: number;
  withoutTools: boolean;
  resume: boolean;
  /** False where the model is known to take none. */
  pictures?: boolean;
  shortened: number;
  /** Why this step gave up tools. */
  toolsFailed?: string;
}

/** Code takes more tokens than prose. Text that takes still more is refused by the server, and sent again shorter. */
const CHARACTERS_PER_TOKEN = 3;
const USUAL_WINDOW = 128_000;
const SHORTER_TRIES = 3;
/** A model with fewer parameters does better when a schema binds its reply than when it is offered tools. */
const SMALL_MODEL = 5e9;

type Known = { task: Task; live: Live };

export const modelName = ({ provider, id, label }: Model) => label ?? `${provider} · ${id}`;

export async function firstWay({ task, live }: Known, step: Step, settings: RunSettings, agent: Agent): Promise<Way> {
  const { tools = "auto", model, proxy } = settings;
  // A gateway's list of models can take a second. After a fault the developer may have loaded the model anew.
  const about = `${modelName(model)} ${model.baseUrl}`;
  if (live.traits?.about !== about || live.traits.isGuess || task.steps.at(-2)?.end !== "answered")
    live.traits = undefined;
  if (tools === "auto" || !settings.contextTokens) live.traits ??= { about, ...(await agent.traits(model, proxy)) };
  const traits: Traits = live.traits ?? {};
  const contextTokens = settings.contextTokens ?? traits.contextTokens;
  const failedBefore = task.steps.some((earlier) => earlier.toolsFailed && earlier.model === modelName(model));
  // Skills and MCP servers are tools, and the developer has set them up in order to have them used.
  const needsTools = settings.skills.length > 0 || Object.keys(settings.mcpServers).length > 0;
  const isSmall = (traits.parameters ?? SMALL_MODEL) < SMALL_MODEL && !needsTools;
  const isBetterWithout = traits.tools === false || failedBefore || isSmall;
  return {
    contextTokens,
    window: (contextTokens ?? USUAL_WINDOW) * CHARACTERS_PER_TOKEN,
    withoutTools: step.contractOnly || tools === "off" || (tools === "auto" && isBetterWithout),
    resume: step.session !== step.id,
    pictures: traits.images,
    shortened: 0,
  };
}

/** After a try that gave no answer, a way that may do better, and what to say about it. */
export function nextWay(way: Way, { tools = "auto" }: RunSettings, { fault }: TurnResult, misshapen = 0) {
  const trouble = fault?.kind === "tools" ? fault.message : misshapen > 1 && "The model did not manage its tool calls.";
  if (trouble && tools === "auto" && !way.withoutTools)
    return { way: { ...way, withoutTools: true, toolsFailed: trouble }, why: "Go on without tools" };
  if (fault?.kind !== "context" || way.shortened === SHORTER_TRIES) return undefined;
  const window = Math.min(way.window, fault.characters ?? way.window) * 0.6;
  // What it read in earlier turns may be the very thing that does not fit.
  const shorter = { ...way, window, resume: false, shortened: way.shortened + 1 };
  return { way: shorter, why: "Too long for the model, so send less" };
}
