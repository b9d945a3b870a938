import { limits } from "../limits.ts";
import { baseOf } from "../task/drafts.ts";
import type { Draft } from "../task/state.ts";
import type { Proposal } from "../task/values.ts";
import { compare } from "../text/compare.ts";
import { writeText } from "../workspace/files/encoding.ts";
import { linkIn } from "../workspace/files/links.ts";
import type { ReadOnlyTask } from "./disk.ts";

/** Turns the text that a file should have, or null for none, into stored bytes and what to say about them. */
export async function propose(
  { target, contents }: ReadOnlyTask,
  { path, origin }: Pick<Draft, "path" | "origin">,
  given: string,
  after: string | null,
): Promise<Omit<Proposal, "edited">> {
  // The model may have been given an edited draft, and the developer reviews the change to the file itself.
  const before = origin.draft ? await contents.text(baseOf(origin), origin.encoding) : given;
  const bytes = after === null ? null : await writeText(target, { text: after, encoding: origin.encoding });
  if (bytes && bytes.length > limits.fileBytes) {
    throw new Error(`The file would be larger than the limit of ${limits.fileBytes / 2 ** 20} MB.`);
  }
  const link = linkIn(origin.before);
  const deletes = link === undefined ? "This deletes the file." : `This deletes the link, and leaves ${link} as it is.`;
  const [hash, { added, removed, warnings }] = await Promise.all([
    bytes && contents.put(bytes),
    compare(path, before, after ?? ""),
  ]);
  return { after: hash, added, removed, warnings: after === null ? [deletes] : warnings };
}

/** A draft's proposal with another text. What was said about the model's work stays, and what was said about its text is worked out again. */
export async function revised(open: ReadOnlyTask, draft: Draft, text: string): Promise<Proposal> {
  const { path, origin, proposal } = draft;
  const [base = "", before = ""] = await Promise.all(
    [baseOf(origin), proposal.after].map((hash) => open.contents.text(hash, origin.encoding)),
  );
  const aboutText = compare(path, base, before).warnings;
  const next = await propose(open, draft, base, text);
  const warnings = [...proposal.warnings.filter((warning) => !aboutText.includes(warning)), ...next.warnings];
  return { ...proposal, ...next, warnings };
}

/** How many lines each generated file gains and loses. `made` has their hashes. A file that is no text has no count. */
export async function generatedLines({ contents }: ReadOnlyTask, drafts: Draft[], made: Record<string, string>) {
  const lines: Record<string, Pick<Proposal, "added" | "removed">> = {};
  for (const { path, origin } of drafts.filter(({ path }) => Object.hasOwn(made, path))) {
    const texts = [origin.before, made[path] ?? null].map((hash) => contents.text(hash, origin.encoding));
    const [before, after] = await Promise.all(texts).catch(() => []);
    if (before === undefined || after === undefined) continue;
    const { added, removed } = compare(path, before, after);
    lines[path] = { added, removed };
  }
  return lines;
}
