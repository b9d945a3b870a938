import * as z from "zod";
import type { Call, HostTool } from "../../agent/agent.ts";
import { parseReply } from "../../tcaf/reply.ts";
import { Malformed } from "../replies/json.ts";
import type { Answer } from "../request.ts";

/** Takes a step's answer from a session, whether it comes as a call or as text. */
export interface Listener {
  /** The tools that end the step. */
  tools: HostTool[];
  /** Takes a reply in text. If the model is to try again, returns what to tell it. */
  hear(text: string): Promise<string | undefined>;
  /** The best answer so far. It stands if a further try fails. */
  answer?: Answer;
  /** How many replies had the wrong shape. Several of them suggest that the model cannot use tools. */
  misshapen: number;
  /** The contract names a file that the model made up. It should be asked afresh, with only real files to choose from. */
  hasInvented?: boolean;
}

/** How often a model is asked again in one step. A slow one takes a minute each time. */
export const FURTHER_TRIES = 2;

/** Runs `take`, and counts the reply as misshapen if that throws `Malformed`. The error goes on to the model. */
export async function taking(listener: Listener, take: () => unknown): Promise<void> {
  try {
    await take();
  } catch (error) {
    if (error instanceof Malformed) listener.misshapen++;
    throw error;
  }
}

/** A tool that ends its step. `take` gets all such calls of a reply at once. */
export function endingTool(
  { schema, activity, ...named }: { name: string; description: string; schema: z.ZodType; activity: string },
  take: (calls: Call[]) => Promise<void>,
): HostTool {
  // Some providers refuse these two keywords, and no model needs them.
  const { $schema, ...inputSchema } = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => void delete jsonSchema.additionalProperties,
  });
  return {
    ...named,
    inputSchema,
    endsRun: true,
    describe: () => activity,
    run: (input, _signal, calls = [{ name: named.name, input }]) =>
      take(calls).then(() => "The developer will review this."),
  };
}

export const asksForMore = (text: string) =>
  ["amendment", "blocked", "separate"].includes(parseReply(text, "task").kind);
