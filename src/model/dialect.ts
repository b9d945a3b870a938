import type { Turn } from "../agent/agent.ts";
import type { Listener } from "./listeners/listener.ts";
import type { WriteTarget } from "./listeners/write.ts";
import { writeCallListener } from "./listeners/write-call-listener.ts";
import type { Briefing, Wording } from "./prompts/types.ts";
import { forCalls } from "./prompts/wording.ts";

/** How a step asks and listens: with tools or without. How much it sends is a separate choice, the `Budget`. */
export interface Dialect {
  wording: Wording;
  /** Characters to set aside for our own words and the tools' schemas. */
  overhead: number;
  writeListener(target: WriteTarget, brief: Briefing): Listener;
  /** What the worker is told about the reply. */
  request(brief: Briefing): Pick<Turn, "withoutTools" | "replySchema" | "replyTokens">;
}

export const WITH_TOOLS: Dialect = {
  wording: forCalls,
  overhead: 3000,
  writeListener: writeCallListener,
  request: () => ({ withoutTools: false }),
};
