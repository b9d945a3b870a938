import * as z from "zod";
import { type Revision, revisionSchema } from "../../contract/revision.ts";
import { readOutline, termsAndFields } from "../../tcaf/outline.ts";

const texts = z.array(z.string());

/** Format 1 differs in this event alone: it kept a contract as text, with the facts that had been read from it. */
const drafted = z.looseObject({
  type: z.literal("drafted"),
  revision: revisionSchema.omit({ contract: true }).extend({
    text: z.string(),
    listed: texts,
    checks: z.array(z.object({ text: z.string(), command: z.string().optional() })),
    criteria: texts,
  }),
});

/** An event of format 1 as one of format 2. What was approved comes from the stored facts, never from the parser. */
export function fromFormat1(event: unknown): unknown {
  const old = drafted.safeParse(event).data;
  if (!old) return event;
  const { listed, checks, criteria, fields, ...same } = old.revision;
  const { entries } = readOutline(same.text);
  const files = listed.map((path) => {
    const entry =
      entries.find((each) => each.path === path || each.path === `./${path}`) ??
      entries.find((each) => path.endsWith(`/${each.path}`));
    return { path, action: entry?.action ?? "edit", change: entry?.change ?? "" };
  });
  const sorted = termsAndFields(fields, checks, criteria);
  const revision: Revision = { ...same, fields: sorted.fields, contract: { ...sorted.terms, files } };
  return { ...old, revision };
}
