import * as z from "zod";
import type { Dialect } from "../dialect.ts";
import type { Briefing } from "../prompts/types.ts";
import { changesSchema } from "../replies/write-call.ts";
import { editsSchema } from "./blocks.ts";
import { contractAmong, plainContract } from "./contract-schema.ts";
import { forText, scriptsToTry } from "./wording.ts";
import { writeTextListener } from "./write-text-listener.ts";

export const WITHOUT_TOOLS: Dialect = {
  wording: forText,
  overhead: 1000,
  writeListener: writeTextListener,
  request(brief) {
    const schema = replySchema(brief);
    // Without a limit, a small model can repeat itself until its window is full, which takes hours on a CPU.
    return {
      withoutTools: true,
      replySchema: schema && { type: "object", ...z.toJSONSchema(schema) },
      replyTokens: brief.target?.form === "passage" ? 1024 : 4096,
    };
  },
};

/** The schema that the reply must follow. A file's text and a review are plain text, and have none. */
function replySchema(brief: Briefing): z.ZodType | undefined {
  const { step, task, target } = brief;
  if (step.kind === "DIAGNOSE") return changesSchema;
  if (target?.form === "choice")
    return z.object({ passage: z.literal([0, ...target.passages.map((_, at) => at + 1)]) });
  if (step.kind !== "INSPECT" || task.operation !== "task") return target?.form === "blocks" ? editsSchema : undefined;
  if (brief.realFiles?.length) return contractAmong(brief.realFiles);
  if (step.contractOnly) return plainContract;
  // The kind comes first. Left to choose between shapes, a small model takes whichever the prompt names first.
  const scripts = scriptsToTry(brief);
  return z.union([
    z.object({ kind: z.literal("edit"), ...plainContract.shape }),
    z.object({ kind: z.literal("explain"), answer: z.string() }),
    ...(scripts.length ? [z.object({ kind: z.literal("test"), run: z.enum(scripts) })] : []),
  ]);
}
