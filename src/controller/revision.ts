import type { Entry, Outline, Revision } from "../contract/revision.ts";
import { listedPaths } from "../contract/revision.ts";
import { requireFileCount } from "../task/decide.ts";
import { refuse } from "../task/refusal.ts";
import { resolveEntries } from "../workspace/files/resolve.ts";
import type { Target } from "../workspace/target.ts";

/**
 * Sets a contract against the disk. Paths that an earlier revision listed keep their meaning. `doubts` are the
 * unresolved entries that a model could mend, which leaves out hidden files: only the developer can add those.
 */
export async function revise(target: Target, outline: Outline, by: Revision["by"], earlier?: Revision) {
  const { terms, entries, ...rest } = outline;
  const writes = entries.flatMap(asWrites);
  requireFileCount(writes.length);
  const { files, unresolved } = await resolveEntries(target, writes, earlier ? listedPaths(earlier) : []);
  const revision: Revision = {
    ...rest,
    by,
    contract: { ...terms, files },
    files: files.map(({ path }) => path),
    unresolved: [...unresolved.map(({ isHidden, ...entry }) => entry), ...entries.flatMap(asGenerated)],
  };
  return { revision, doubts: unresolved.filter(({ isHidden }) => !isHidden) };
}

/** A move is carried out as a new file and then a deletion. */
function asWrites(entry: Entry): Entry[] {
  const { action, from, change } = entry;
  if (action === "generate") return [];
  if (action !== "move" || !from) return [action === "move" ? { ...entry, action: "edit" } : entry];
  return [
    { ...entry, action: "create", change: `Give it the text of ${from}. ${change}`.trim() },
    { text: from, path: from, action: "delete", change: "" },
  ];
}

function asGenerated({ action, text, command }: Entry): Revision["unresolved"] {
  const reason = `A command makes this file, and no model writes it. Run ${command ? `\`${command}\`` : "that"} yourself.`;
  return action === "generate" ? [{ text, reason, candidates: [] }] : [];
}

export function requireSize(text: string, bytes: number, what: string): void {
  if (Buffer.byteLength(text) > bytes)
    refuse(
      `${what} can be at most ${bytes < 2 ** 20 ? `${bytes / 1024} KB` : `${bytes / 2 ** 20} MB`}, and this one is larger.`,
    );
}
