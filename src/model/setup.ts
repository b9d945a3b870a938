import type { Agent, Model, Traits, TurnResult } from "../agent/agent.ts";
import { isThisMachine } from "../agent/base-url.ts";
import { type Dialect, WITH_TOOLS } from "./dialect.ts";
import { type Budget, LARGE_BUDGET, SMALL_BUDGET } from "./prompts/budget.ts";
import type { RunSettings, StepRequest } from "./request.ts";
import { WITHOUT_TOOLS } from "./small/dialect.ts";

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

export const isSmall = ({ parameters = SMALL_MODEL }: Traits) => parameters < SMALL_MODEL;

export const modelName = ({ provider, id, label }: Model) => label ?? `${provider} · ${id}`;

/** A model on this machine would only share its cores among several sessions. */
export const sessionsAtOnce = (settings: RunSettings) => settings.sessionsAtOnce || (isLocal(settings.model) ? 1 : 4);

export async function firstSetup(request: StepRequest, agent: Agent): Promise<Setup> {
  const { project, step, settings } = request;
  const { tools = "auto", model } = settings;
  const traits = await traitsOf(request, agent);
  const failedBefore = project.task.steps.some((earlier) => earlier.toolsFailed && earlier.model === modelName(model));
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
async function traitsOf({ project, memory, settings }: StepRequest, agent: Agent): Promise<Traits> {
  const { model, proxy, contextTokens } = settings;
  const about = `${modelName(model)} ${model.baseUrl}`;
  const { end = "answered" } = project.task.steps.findLast((step) => step.end) ?? {};
  if (memory.traits?.about !== about || memory.traits.isGuess || end !== "answered")
    memory.traits = { about, ...(await agent.traits(model, proxy)) };
  return { ...memory.traits, contextTokens: contextTokens ?? memory.traits.contextTokens };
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
