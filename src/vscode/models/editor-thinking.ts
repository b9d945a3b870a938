import * as vscode from "vscode";
import * as z from "zod";

// A model's thinking must come back with the results of its calls, or Gemini and Claude refuse the request. It crosses
// the bridge as `reasoning_details`, which the worker keeps for a turn and sends back unchanged.

const data = z.object({
  value: z.union([z.string(), z.array(z.string())]),
  id: z.string().optional(),
  metadata: z.unknown().optional(),
});
type Thinking = z.infer<typeof data>;

export const thought = z.object({ type: z.literal("reasoning.editor"), data });

/** The editor has this class, but has not yet declared it. */
type ThinkingPart = new (value: Thinking["value"], id?: string, metadata?: unknown) => vscode.LanguageModelTextPart;
const Part = (vscode as { LanguageModelThinkingPart?: ThinkingPart }).LanguageModelThinkingPart;

export const isThinking = (part: unknown): part is Thinking => Part !== undefined && part instanceof Part;

/** A thought streams in pieces, and its id or signature comes with the last. Copilot wants it back as one part. */
export function signedThoughts(pieces: Thinking[]): z.infer<typeof thought>[] {
  const thoughts: Thinking[] = [];
  for (const { value, id, metadata } of pieces) {
    const last = thoughts.at(-1);
    const goesOn = last && !last.metadata && (!id || !last.id || id === last.id);
    if (goesOn) Object.assign(last, { value: [last.value, value].flat().join(""), id: id || last.id, metadata });
    else thoughts.push({ value, id, metadata });
  }
  return thoughts.map((data) => ({ type: "reasoning.editor", data }));
}

export const thinkingPartsOf = (thoughts: z.infer<typeof thought>[]) =>
  Part ? thoughts.map(({ data: { value, id, metadata } }) => new Part(value, id, metadata)) : [];
