import * as z from "zod";
import { contractSchema, fileChange, replacements } from "../../contract/contract.ts";

const { path, change } = fileChange.shape;

/**
 * The contract's schema for a model without tools. Such a model fills in every field, at a few tokens a second, so
 * this has only the fields that a write needs. Findings come first, since that is the model's one chance to think.
 */
export const plainContract = z.object({
  findings: z.string(),
  goal: contractSchema.shape.goal,
  files: z
    .array(
      z.union([
        z.object({ path, action: z.enum(["edit", "create", "delete"]), change }),
        z.object({ path, action: z.literal("move"), from: z.string(), change }),
        z.object({ path, action: z.literal("generate"), command: z.string(), change }),
        z.object({ path, action: z.literal("edit"), change, replace: replacements.min(1).max(5) }),
      ]),
    )
    .max(30),
  checks: z.array(z.object({ command: z.string() })).max(3),
});

/** The same, but what is changed must be one of `files`. The action comes first, so that a made-up path cannot settle it. */
export function contractAmong(files: string[]) {
  const real = z.enum(files);
  const entry = z.union([
    z.object({ action: z.enum(["edit", "delete"]), path: real, change }),
    z.object({ action: z.literal("create"), path, change }),
    z.object({ action: z.literal("move"), from: real, path, change }),
    z.object({ action: z.literal("generate"), path, command: z.string(), change }),
  ]);
  return plainContract.extend({ files: z.array(entry).max(30) });
}
