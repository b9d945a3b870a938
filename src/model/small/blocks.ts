import * as z from "zod";
import type { Edit } from "../../text/edits.ts";
import { objectIn } from "../replies/json.ts";

const block = z.union([
  z.object({ search: z.string(), replace: z.string() }),
  // Asked to add code by replacing some, a small model searches for the code that is not there yet.
  z.object({ before: z.string(), insert: z.string() }),
]);

const blocks = z.object({ edits: z.array(block), note: z.string().optional() });

/**
 * Blocks are asked for as JSON, which a server can enforce: a small model muddles their markers, or writes prose.
 * It may also repeat itself for ever unless the list has a limit.
 */
export const editsSchema = blocks.extend({ edits: z.array(block).max(12) });

/** Reads that JSON from a reply. If the server did not enforce the schema, it may be inside a code block. */
export const editsJsonIn = (reply: string) => blocks.safeParse(objectIn(reply)).data;

/** Turns blocks into exact edits of `before`, without duplicates. */
export function editsOf(given: z.infer<typeof block>[], before: string): Edit[] {
  const text = `\n${before.replace(/\r\n?/g, "\n")}`;
  const edits = given
    .map((each) =>
      "insert" in each ? insertion(each.before, each.insert, text) : replacement(each.search, each.replace, text),
    )
    .filter(({ old_text, new_text }) => old_text !== new_text);
  return [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()];
}

const ended = (lines: string) => (!lines || lines.endsWith("\n") ? lines : `${lines}\n`);

/** Matches whole lines where it can. Then "x = 1" does not match "x = 10", and removing a line leaves no empty one. */
function replacement(search: string, replace: string, text: string): Edit {
  const isLines = text.includes(`${replace ? "" : "\n"}${ended(search)}`);
  return isLines ? { old_text: ended(search), new_text: ended(replace) } : { old_text: search, new_text: replace };
}

/** The new lines go above the whole line that holds the anchor, which keeps its indentation. */
function insertion(anchor: string, insert: string, text: string): Edit {
  const at = text.indexOf(anchor);
  const isOnce = at > 0 && at === text.lastIndexOf(anchor);
  const old_text = isOnce ? text.slice(text.lastIndexOf("\n", at - 1) + 1, at + anchor.length) : anchor;
  return { old_text, new_text: ended(insert) + old_text };
}
