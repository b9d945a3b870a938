import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import type { Revision } from "../../contract/revision.ts";
import type { Changes } from "../../replies/write-call.ts";
import type { Proposal } from "../../task/events.ts";

/** What a step asked for, once the model has given it. None of it changes a file or grants anything. */
export type Answer = { revision: Revision } | { proposal: Proposal } | { changes: Changes };

/** Takes a step's answer from a session, whether it comes as a call or as text. */
export interface Listener {
  /** The tools that end the step. */
  tools: HostTool[];
  /** Binds the reply of a model without tools. */
  replySchema?: Record<string, unknown>;
  /** Takes a reply in text, and gives the remedy if the model is to try again. */
  hear(text: string): Promise<string | undefined>;
  /** The best answer so far. It stands if a further try fails. */
  answer?: Answer;
  /** Replies that had the right intent in the wrong shape, a sign that the model cannot use tools. */
  misshapen: number;
}

/** How often a model is asked again in one step. A slow one takes a minute each time. */
export const FURTHER_TRIES = 2;

/** Without the keywords that some providers refuse and that no model needs. */
export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    override({ jsonSchema }) {
      delete jsonSchema.additionalProperties;
    },
  });
  return rest;
}
