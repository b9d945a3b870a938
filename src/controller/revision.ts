import { limits } from "../limits.ts";
import { requireFileCount } from "../task/decide.ts";
import type { Revision } from "../task/events.ts";
import { refuse } from "../task/refusal.ts";
import { type Contract, parseContract } from "../tcaf/contract.ts";
import { resolveEntries } from "../workspace/resolve.ts";
import type { Target } from "../workspace/target.ts";

/** Reads a contract's text against the disk. Paths that an earlier revision listed keep their meaning. */
export async function readRevision(
  target: Target,
  text: string,
  by: Revision["by"],
  earlier?: Revision,
): Promise<Revision> {
  requireSize(text, limits.replyBytes, "A contract");
  const contract = parseContract(text);
  requireFileCount(contract.entries.length);
  const { files, unresolved } = await resolveEntries(target, contract.entries, earlier?.listed ?? []);
  return { text, by, listed: files, files, unresolved, ...terms(contract) };
}

export const terms = ({ fields, problems, checks, checkMode, criteria }: Contract) => ({
  fields: fields.map(({ name, value }) => ({ name, value })),
  problems: problems.map(({ message }) => message),
  checks: [...new Map(checks.map((check) => [check.text, check])).values()],
  checkMode,
  criteria,
});

export function requireSize(text: string, bytes: number, what: string): void {
  if (Buffer.byteLength(text) > bytes) refuse(`${what} can be at most ${bytes / 2 ** 20} MB, and this one is larger.`);
}
