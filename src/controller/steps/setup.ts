import type { Agent, Model, Traits, TurnResult } from "../../agent/agent.ts";
import { isThisMachine } from "../../agent/base-url.ts";
import type { Step, Task } from "../../task/state.ts";
import type { Live } from "../live.ts";
import type { RunSettings } from "../ports.ts";
import { type Budget, LARGE_BUDGET, SMALL_BUDGET } from "../prompts/budget.ts";
import { type Dialect, WITH_TOOLS, WITHOUT_TOOLS } from "./dialect.ts";

/** The choices that fit one try of a step to its model. */
export interface Setup {
  dialect: Dialect;
  budget: Budget;
  /** What is known of the model. A window in the settings replaces the one that its server gives. */
  traits: Traits;
  /** Characters for the prompt and the reply together. */
  window: number;
  resume: boolean;
  /** How many times the step has been sent again with less. */
  shortened: number;
  /** Why this step gave up tools. */
  toolsFailed?: string;
}

/** This suits code. If a text takes even more tokens, the server refuses it and we send less. */
const CHARACTERS_PER_TOKEN = 3;
const USUAL_WINDOW = 128_000;
const SMALL_WINDOW = 16_000;
const SHORTER_TRIES = 3;
/** A model with fewer parameters than this does better with a reply schema than with tools. */
const SMALL_MODEL = 5e9;

type Known = { task: Task; live: Live };

export const isSmall = ({ parameters = SMALL_MODEL }: Traits) => parameters < SMALL_MODEL;

export const modelName = ({ provider, id, label }: Model) => label ?? `${provider} · ${id}`;

export async function firstSetup(known: Known, step: Step, settings: RunSettings, agent: Agent): Promise<Setup> {
  const { tools = "auto", model } = settings;
  const traits = await traitsOf(known, settings, agent);
  const failedBefore = known.task.steps.some((earlier) => earlier.toolsFailed && earlier.model === modelName(model));
  const lacksTools = tools === "off" || (tools === "auto" && (traits.tools === false || failedBefore));
  // Skills and MCP servers are tools, and the developer has set them up in order to have them used.
  const needsTools = tools === "on" || settings.skills.length > 0 || Object.keys(settings.mcpServers).length > 0;
  const isTooSmall = isSmall(traits) && !needsTools;
  return {
    dialect: step.contractOnly || lacksTools || isTooSmall ? WITHOUT_TOOLS : WITH_TOOLS,
    budget: budgetFor(model, traits, lacksTools),
    traits,
    window: (traits.contextTokens ?? USUAL_WINDOW) * CHARACTERS_PER_TOKEN,
    resume: step.session !== step.id,
    shortened: 0,
  };
}

/** After a try that gave no answer: a setup that may do better, and the line to show for it. */
export function nextSetup(setup: Setup, { tools = "auto", model }: RunSettings, { fault }: TurnResult, misshapen = 0) {
  const trouble = fault?.kind === "tools" ? fault.message : misshapen > 1 && "The model did not manage its tool calls.";
  if (trouble && tools === "auto" && setup.dialect === WITH_TOOLS) {
    const budget = budgetFor(model, setup.traits, true);
    return { setup: { ...setup, dialect: WITHOUT_TOOLS, budget, toolsFailed: trouble }, why: "Go on without tools" };
  }
  if (fault?.kind !== "context" || setup.shortened === SHORTER_TRIES) return undefined;
  const window = Math.min(setup.window, fault.characters ?? setup.window) * 0.6;
  // Start the session afresh, since its earlier turns may be what does not fit.
  const shorter = { ...setup, window, resume: false, shortened: setup.shortened + 1 };
  return { setup: shorter, why: "Too long for the model, so send less" };
}

/** Asked once for a task, since a gateway can take a second. After a fault, the model may have been loaded again. */
async function traitsOf({ task, live }: Known, settings: RunSettings, agent: Agent): Promise<Traits> {
  const { model, proxy, contextTokens } = settings;
  const about = `${modelName(model)} ${model.baseUrl}`;
  if (live.traits?.about !== about || live.traits.isGuess || task.steps.at(-2)?.end !== "answered")
    live.traits = { about, ...(await agent.traits(model, proxy)) };
  return { ...live.traits, contextTokens: contextTokens ?? live.traits.contextTokens };
}

function budgetFor(model: Model, { parameters, contextTokens = USUAL_WINDOW }: Traits, lacksTools: boolean): Budget {
  // A local model that has no tools, and does not say how large it is, is most likely small.
  const seemsSmall = parameters === undefined ? lacksTools && isLocal(model) : parameters < SMALL_MODEL;
  return seemsSmall || contextTokens < SMALL_WINDOW ? SMALL_BUDGET : LARGE_BUDGET;
}

/** A model with a label is only reached through this machine: it is one of the editor's, or in Ollama's cloud. */
function isLocal({ provider, baseUrl = "", label, remoteHost }: Model): boolean {
  if (label || remoteHost) return false;
  return ["ollama", "lmstudio"].includes(provider) || isThisMachine(URL.parse(baseUrl)?.host ?? "");
}
