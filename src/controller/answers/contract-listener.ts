import { contractSchema } from "../../contract/contract.ts";
import { messageOf } from "../../errors.ts";
import { answerIn, contractIn, looseContract } from "../../replies/contract.ts";
import { shaped } from "../../replies/json.ts";
import type { Target } from "../../workspace/target.ts";
import { submitted } from "../contract/resolving.ts";
import type { Briefing } from "../prompts/types.ts";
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
 * `interpret`. A small model sometimes explains a request that it should plan, so with `doubtsAnswer` it is asked once more.
 */
export function contractListener(
  target: Target,
  { revision: earlier, shown }: Briefing,
  doubtsAnswer: boolean,
): Listener {
  let tries = 0;
  let heard = 0;
  // Paths that are still wrong after the last try are left for the developer to settle.
  const take = (input: unknown) =>
    taking(listener, async () => {
      const { revision, faults } = await submitted(target, shaped(looseContract, input, AGAIN), earlier);
      listener.answer = { revision };
      // Told only that its file does not exist, a model would rather create it than look again.
      const [best] = shown;
      const isAstray = best && !revision.files.includes(best.path);
      const hint = isAstray ? [`The code shown first above is in ${best.path}.`] : [];
      if (faults.length && tries++ < FURTHER_TRIES) throw new Error([...faults, ...hint, AGAIN].join("\n"));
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
