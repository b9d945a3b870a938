import { isDeepStrictEqual as isSame } from "node:util";
import type { Revision } from "../../contract/revision.ts";

/**
 * A three-way merge. The contract's tab held `base` when the developer began to type, and now holds `typed`. Meanwhile
 * a tick or a model's correction changed the contract to `shown`. The developer's edits win, and the rest is `shown`.
 */
export function merged(base: Revision, typed: Revision, shown: Revision): Revision {
  const pick = <T>(of: (revision: Revision) => T) => (isSame(of(base), of(typed)) ? of(shown) : of(typed));
  const list = <T>(of: (revision: Revision) => T[], keyOf: (item: T) => string) =>
    mergedList(of(base), of(typed), of(shown), keyOf);
  const files = list(
    ({ contract }) => contract.files,
    ({ path }) => path,
  );
  const isAdded = (path: string) => typed.files.includes(path) && !base.files.includes(path);
  const isTicked = (path: string) => shown.files.includes(path) || isAdded(path);
  return {
    by: "developer",
    contract: {
      goal: pick(({ contract }) => contract.goal),
      findings: pick(({ contract }) => contract.findings),
      allowed: pick(({ contract }) => contract.allowed),
      forbidden: pick(({ contract }) => contract.forbidden),
      format: pick(({ contract }) => contract.format),
      criteria: list(({ contract }) => contract.criteria ?? [], String),
      checks: list(({ contract }) => contract.checks ?? [], JSON.stringify),
      files,
    },
    files: files.map(({ path }) => path).filter(isTicked),
    unresolved: list(
      ({ unresolved }) => unresolved,
      ({ text }) => text,
    ),
    fields: list(
      ({ fields }) => fields,
      ({ name }) => name,
    ),
    checkMode: pick(({ checkMode }) => checkMode),
    prose: pick(({ prose }) => prose),
    problems: typed.problems,
  };
}

function mergedList<T>(base: T[], typed: T[], shown: T[], keyOf: (item: T) => string): T[] {
  const byKey = (items: T[]) => new Map(items.map((item) => [keyOf(item), item]));
  const [was, mine, theirs] = [byKey(base), byKey(typed), byKey(shown)];
  const common = (items: Map<string, T>) => [...items.keys()].filter((key) => was.has(key) && mine.has(key));
  // Keep the shown order, unless the developer has reordered the items.
  const [leading, other] = isSame(common(was), common(mine)) ? [theirs, mine] : [mine, theirs];
  const keys = [...leading.keys()];
  // Insert each item that only the other list has, right after the item that it follows there.
  let at = 0;
  for (const key of other.keys()) {
    if (!leading.has(key)) keys.splice(at, 0, key);
    at = keys.indexOf(key) + 1;
  }
  return keys.flatMap((key) => (isSame(was.get(key), mine.get(key)) ? theirs : mine).get(key) ?? []);
}
