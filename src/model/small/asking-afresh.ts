import { withoutThoughts } from "../../text/thoughts.ts";
import type { Listener } from "../listeners/listener.ts";
import type { Briefing } from "../prompts/types.ts";
import { objectIn } from "../replies/json.ts";
import type { StepRequest } from "../request.ts";
import { scriptsToTry } from "./wording.ts";

/** What a step's earlier tries have settled. */
export interface Learned {
  mayTry: boolean;
  /** The passage that the model chose. */
  passage?: number;
  /** The model's last contract named a file that it made up. */
  hasInvented?: boolean;
}

/**
 * A model without tools may first ask for a script, choose a passage, or make up a file. It is then asked afresh, once
 * for each. Undefined if its `reply` does none of these.
 */
export async function learnedFrom(
  { help, signal, onProgress }: StepRequest,
  brief: Briefing,
  listener: Listener | undefined,
  reply: string,
): Promise<Partial<Learned> | undefined> {
  const asked = objectIn(withoutThoughts(reply)) ?? {};
  const script = scriptsToTry(brief).find((each) => each === asked.run);
  if (script && help.trying) {
    onProgress({ type: "activity", text: `Try ${script}` });
    await help.trying.run(script, signal);
    return { mayTry: false };
  }
  if (brief.target?.form === "choice" && "passage" in asked) return { passage: Number(asked.passage) || 0 };
  if (!listener?.hasInvented) return undefined;
  onProgress({ type: "activity", text: "Ask again, since the contract names a file that does not exist" });
  return { hasInvented: true };
}
