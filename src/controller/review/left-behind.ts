import { limits } from "../../limits.ts";
import { asModelSees, type ReadOnlyTask } from "../../project/disk.ts";
import { baseOf, filesToWrite, waitingDrafts } from "../../task/drafts.ts";
import { codeOf, definitionsIn } from "../../text/definitions.ts";
import { type Search, usesOfFile, usesOfName } from "../../workspace/reading/callers.ts";
import { SOURCE } from "../../workspace/reading/file-kinds.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { LeftBehind, UsesLeft } from "../live.ts";

const IMPORT = /^.*\b(?:import|require|use)\b(?: (?:type )?\{[^}]*\}| \([^)]*\))?.*/gm;

/** Searches the project as it would be with the drafts. A file that is still to be written gets its turn anyway. */
export async function leftBehind(open: ReadOnlyTask, signal = AbortSignal.timeout(limits.searchMs)): Promise<UsesLeft> {
  const { task, contents } = open;
  const drafts = waitingDrafts(task);
  const lost: { home: string; name?: string; change: string }[] = [];
  const unfinished: string[] = [];
  for (const { path, origin, proposal } of drafts.filter(({ proposal }) => !proposal.command)) {
    const to = drafts.find((draft) => draft.origin.from?.path === path)?.path;
    if (proposal.after === null) lost.push({ home: path, change: `${path} is ${to ? `moved to ${to}` : "deleted"}.` });
    // A move's old path may get new content, and then has to be compared with what it held.
    const before = origin.startsEmpty ? origin.before : baseOf(origin);
    if (origin.opaque || before === null || (to && proposal.after === null)) continue;
    const [was, is] = await Promise.all([before, proposal.after].map((hash) => contents.text(hash, origin.encoding)));
    if (was === undefined || is === undefined) continue;
    if (was.length > limits.largeFileBytes) {
      if (proposal.removed && SOURCE.test(path)) unfinished.push(path);
      continue;
    }
    const [kept, passesAllOn] = [definitionsIn(is), /^export \* |^from \S+ import \*/m.test(is)];
    // A name that is imported now is still there for others. One inside a module's path is another thing.
    const imports = codeOf(is).match(IMPORT) ?? [];
    const imported = new Set(imports.flatMap((line) => line.replace(/^\s*from \S+/, "").match(/[\w$]+/g) ?? []));
    const names = passesAllOn
      ? []
      : [...definitionsIn(was)].filter((name) => name.length > 2 && !kept.has(name) && !imported.has(name));
    const added = [...kept].filter((name) => !was.includes(name)).slice(0, 5);
    lost.push(
      ...names.map((name) => ({
        home: path,
        name,
        change: `${path} no longer defines ${name}${added.length ? `, and now defines ${added.join(", ")}` : ""}.`,
      })),
    );
  }
  if (!lost.length) return { files: [], unfinished };

  const visibility = await visibilityOf(asModelSees(open).target).catch(() => undefined);
  if (!visibility) return { files: [], unfinished: lost.map(({ home, name }) => name ?? home) };
  const generated = drafts.flatMap(({ path, proposal }) => (proposal.command ? path : []));
  const waiting = [...filesToWrite(task), ...generated];
  const found = new Map<string, LeftBehind>();
  for (const { home, name, change } of lost) {
    const search: Search = { visibility, signal };
    const uses = await (name ? usesOfName(search, name, home) : usesOfFile(search, home));
    if (search.isUnfinished) unfinished.push(name ?? home);
    // A draft that imports a moved file has been written with the move in view.
    const isSeenTo = (path: string) =>
      !name &&
      change.includes(" moved ") &&
      drafts.some((draft) => draft.path === path && draft.proposal.after !== baseOf(draft.origin));
    for (const use of uses.filter(({ path }) => !waiting.includes(path) && !isSeenTo(path)))
      if (!found.has(use.path))
        found.set(use.path, { ...use, what: name ?? home, change: `${change} Bring this file's use of it in line.` });
  }
  return { files: [...found.values()], unfinished: [...new Set(unfinished)] };
}
