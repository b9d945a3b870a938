import * as z from "zod";
import { contractSchema } from "../../contract/contract.ts";
import type { Revision } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import { contractIn, plainContract, readContract } from "../../replies/contract.ts";
import type { Target } from "../../workspace/target.ts";
import { submitted } from "../contract/resolving.ts";
import { FURTHER_TRIES, jsonSchemaOf, type Listener } from "./listener.ts";

/** INSPECT's end. A contract in TCAF's text is no concern of this: it is read once the session is over. */
export function contractListener(target: Target, earlier: Revision | undefined): Listener {
  let tries = 0;

  /** Throws the remedy. What is still in doubt after the last try is left to the developer. */
  async function take(input: unknown): Promise<void> {
    const { data, error } = readContract(input);
    if (error) {
      listener.misshapen++;
      throw new Error(`${z.prettifyError(error)}\nGive the whole contract again.`);
    }
    const { revision, faults } = await submitted(target, data, earlier);
    listener.answer = { revision };
    if (faults.length && tries++ < FURTHER_TRIES)
      throw new Error(`${faults.join("\n")}\nGive the whole contract again.`);
  }

  const listener: Listener = {
    misshapen: 0,
    replySchema: z.toJSONSchema(plainContract),
    tools: [
      {
        name: "submit_contract",
        description: "End this step with the plan for the developer to approve. Only its files can then be written.",
        inputSchema: jsonSchemaOf(contractSchema),
        endsRun: true,
        describe: () => "Submit the contract",
        run: (input) => take(input).then(() => "The developer will review the contract."),
      },
    ],
    async hear(text) {
      const contract = contractIn(text);
      if (contract === undefined || listener.misshapen > FURTHER_TRIES) return undefined;
      return take(contract).then(() => undefined, messageOf);
    },
  };
  return listener;
}
