import type { Fault } from "../agent/agent.ts";
import type { Usage as Spent } from "../agent/protocol.ts";
import { addedUsage } from "../agent/usage.ts";
import type { Usage } from "../task/events.ts";
import type { Step } from "../task/state.ts";
import type { Answer } from "./listener.ts";
import type { OpenTask } from "./open-task.ts";
import { modelName, runTurn, type TurnInput } from "./turn.ts";

/** Code takes more tokens than prose. Text that takes still more is refused by the server, and sent again shorter. */
const CHARACTERS_PER_TOKEN = 3;
const USUAL_WINDOW = 128_000;
const SHORTER_TRIES = 3;

interface Outcome {
  text: string;
  usage: Usage;
  answer?: Answer;
  fault?: Fault;
  /** Why this step gave up tools. */
  toolsFailed?: string;
}

/** A step's one session, held in the way that its model can manage: with or without tools, and within its window. */
export async function runSession(open: OpenTask, step: Step, input: TurnInput): Promise<Outcome> {
  const { tools = "auto", model, proxy } = input.settings;
  const isKnown = tools !== "auto" && input.settings.contextTokens;
  const traits = isKnown ? {} : await open.ports.agent.traits(model, proxy);
  const contextTokens = input.settings.contextTokens ?? traits.contextTokens;
  const failedBefore = open.task.steps.some((earlier) => earlier.toolsFailed && earlier.model === modelName(model));
  const way = {
    contextTokens,
    window: (contextTokens ?? USUAL_WINDOW) * CHARACTERS_PER_TOKEN,
    withoutTools: tools === "off" || (tools === "auto" && (traits.tools === false || failedBefore)),
    resume: step.session !== step.id,
  };
  let spent: Spent = { iterations: 0, inputTokens: 0, outputTokens: 0 };
  let toolsFailed: string | undefined;

  for (let shortened = 0; ; ) {
    const { result, listener } = await runTurn(open, step, input, way);
    const { text, finishReason, fault } = result;
    const { answer, misshapen = 0 } = listener ?? {};
    spent = addedUsage(spent, result);
    const trouble =
      fault?.kind === "tools" ? fault.message : misshapen > 1 && "The model did not manage its tool calls.";
    const goesOn = !answer && !input.signal.aborted;

    if (goesOn && trouble && tools === "auto" && !way.withoutTools) {
      toolsFailed = trouble;
      way.withoutTools = true;
      open.live.stream?.activity.push("Go on without tools");
    } else if (goesOn && fault?.kind === "context" && shortened++ < SHORTER_TRIES) {
      way.window = Math.min(way.window, fault.characters ?? way.window) * 0.6;
      // What it read in earlier turns may be the very thing that does not fit.
      way.resume = false;
      open.live.stream?.activity.push("Too long for the model, so send less");
    } else {
      const remedy = fault?.kind === "tools" ? ' Set taskContract.model.tools to "auto" or "off".' : "";
      return {
        text,
        answer,
        toolsFailed,
        usage: { ...spent, finishReason },
        fault: fault && { kind: fault.kind, message: fault.message + remedy },
      };
    }
  }
}
