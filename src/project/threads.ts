import { baseOf, draftFor } from "../task/drafts.ts";
import type { Draft, Thread } from "../task/state.ts";
import { openThreads } from "../task/threads.ts";
import type { Anchor } from "../task/values.ts";
import { firstChars } from "../text/cutting.ts";
import { hunksOf, lineAfter } from "../text/hunks.ts";
import type { Span } from "../text/keys/forms.ts";
import { linesOf } from "../text/lines.ts";
import { sendable } from "../workspace/reading/door.ts";
import type { ReadOnlyTask } from "./disk.ts";

/** A thread with its line in the draft as that is now. `hasChanged` says that the line itself was rewritten. */
export type PlacedThread = Thread & { draft: Draft; line: number; hasChanged: boolean };

/** A comment keeps the version that it was made on, and its line is followed from there. One on a whole file is at the first change. */
export async function placedThreads(
  { task, contents }: ReadOnlyTask,
  threads = openThreads(task),
): Promise<PlacedThread[]> {
  const placed: PlacedThread[] = [];
  for (const thread of threads) {
    const draft = draftFor(task, thread.path);
    if (!draft) continue;
    const { hash, line } = thread.anchor;
    const now = await contents.text(draft.proposal.after, draft.origin.encoding);
    const hunks = hunksOf(await contents.text(line ? hash : baseOf(draft.origin), draft.origin.encoding), now);
    const place = line ? lineAfter(hunks, line) : { line: hunks[0]?.newLine ?? 1, isGone: false };
    placed.push({
      ...thread,
      draft,
      line: Math.max(1, Math.min(place.line, linesOf(now).count)),
      hasChanged: place.isGone,
    });
  }
  return placed;
}

/** Undefined if the draft has no such line. The editor also shows an empty one after the last line break. */
export async function anchorAt(
  { contents, target }: ReadOnlyTask,
  draft: Draft,
  line?: number,
): Promise<Anchor | undefined> {
  const { after: hash } = draft.proposal;
  if (line === undefined) return { hash };
  const lines = linesOf(await contents.text(hash, draft.origin.encoding));
  if (line > lines.count + 1) return undefined;
  const at = Math.max(1, Math.min(line, lines.count));
  const range: Span = [lines.start(at - 1), lines.start(at)];
  return { hash, line: at, quote: firstChars(await sendable(target, lines.text, { range }), 200).trim() };
}
