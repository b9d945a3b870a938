import * as z from "zod";
import { messageOf } from "../../errors.ts";
import { argumentsOf, objectIn } from "../../replies/json.ts";
import { changesInput, Malformed, readChanges } from "../../replies/write-call.ts";
import type { Briefing } from "../prompts/prompt.ts";
import { jsonSchemaOf, type Listener } from "./listener.ts";

/** How a diagnosis ends, and how a review can: with the files that must change. */
export function changesListener({ step }: Briefing): Listener {
  const isDiagnosis = step.kind === "DIAGNOSE";

  async function take(inputs: unknown[]): Promise<string> {
    try {
      const wishes = inputs.map(readChanges);
      const reason = wishes.map((wish) => wish.reason).join("\n");
      listener.answer = { changes: { reason, files: wishes.flatMap((wish) => wish.files) } };
      return "The developer will review this.";
    } catch (error) {
      if (error instanceof Malformed) listener.misshapen++;
      throw error;
    }
  }

  const listener: Listener = {
    misshapen: 0,
    // Only the limit ends a list in which a small model has begun to repeat itself.
    replySchema: isDiagnosis
      ? z.toJSONSchema(changesInput.extend({ files: changesInput.shape.files.max(5) }))
      : undefined,
    tools: [
      {
        name: "request_changes",
        description: "Say what is wrong, and which files must change to put it right.",
        inputSchema: jsonSchemaOf(changesInput),
        endsRun: true,
        describe: () => "Name the files to change",
        run: (input, _signal, together) => take(together?.map((call) => call.input) ?? [input]),
      },
    ],
    async hear(text) {
      const found = isDiagnosis ? objectIn(text) : undefined;
      const input = argumentsOf("request_changes", found) ?? (found && "files" in found ? found : undefined);
      return input === undefined || listener.misshapen ? undefined : take([input]).then(() => undefined, messageOf);
    },
  };
  return listener;
}
