import { posix } from "node:path";
import { contractSchema } from "../../contract/contract.ts";
import { messageOf } from "../../errors.ts";
import { submitted } from "../../project/resolving.ts";
import { isAsked } from "../../task/state.ts";
import type { Target } from "../../workspace/target.ts";
import type { Briefing } from "../prompts/types.ts";
import { answerIn, contractIn, looseContract } from "../replies/contract.ts";
import { shaped } from "../replies/json.ts";
import { endingTool, FURTHER_TRIES, type Listener, taking } from "./listener.ts";

const submitContract = {
  name: "submit_contract",
  description: "End this step with the plan for the developer to approve. Only its files can then be written.",
  schema: contractSchema,
  activity: "Submit the contract",
};
const AGAIN = "Give the whole contract again.";

const SECOND_THOUGHT =
  'Does the request tell you to add, change, fix or remove something? If so, reply with kind "edit" and the plan. ' +
  'If it only wants to be told something, reply with kind "explain" and the answer "done".';

/**
 * Takes INSPECT's contract as a call or as JSON, or its answer as JSON. A contract in TCAF's text is read later, by
 * `interpret`. A small model gets two more chances. It sometimes explains a request that it should plan, and it sometimes
 * makes up a file and then insists on it.
 */
export function contractListener(target: Target, brief: Briefing, isSmall: boolean): Listener {
  const { task, step, revision: earlier, wording, realFiles } = brief;
  const doubtsAnswer = isSmall && !isAsked(task);
  const mayAskAfresh = isSmall && !wording.canRead && !realFiles;
  const isInvented = (path: string) => !`${task.request} ${step.message}`.includes(posix.basename(path));
  let tries = 0;
  let heard = 0;
  // Paths that are still wrong after the last try are left for the developer to settle.
  const take = (input: unknown) =>
    taking(listener, async () => {
      const { revision, faults, missing } = await submitted(target, shaped(looseContract, input, AGAIN), earlier);
      listener.answer = { revision };
      listener.hasInvented = mayAskAfresh && missing.some(isInvented);
      if (listener.hasInvented) return;
      if (faults.length && tries++ < FURTHER_TRIES) throw new Error([...faults, AGAIN].join("\n"));
    });
  const listener: Listener = {
    misshapen: 0,
    tools: [endingTool(submitContract, ([first]) => take(first?.input))],
    async hear(text) {
      const said = answerIn(text);
      if (said && !listener.answer) {
        listener.answer = { said };
        return doubtsAnswer ? SECOND_THOUGHT : undefined;
      }
      const contract = contractIn(text);
      if (contract === undefined || heard++ > FURTHER_TRIES) return undefined;
      return take(contract).then(() => undefined, messageOf);
    },
  };
  return listener;
}
