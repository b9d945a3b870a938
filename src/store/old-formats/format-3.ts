import * as z from "zod";

const old = z.looseObject({ type: z.string(), isDraft: z.boolean().optional(), undo: z.unknown().optional() });

/** An event of format 2 or 3 as one of format 4, in which every write is a batch. */
export function fromFormat3(event: unknown): unknown {
  const { isDraft, undo, ...rest } = old.parse(event);
  if (rest.type === "authorized") return { ...rest, pace: isDraft ? "all" : "file" };
  if (rest.type === "undoing") return { ...rest, undos: [undo] };
  return rest.type === "notWritten" ? { type: "batchEnded" } : event;
}
