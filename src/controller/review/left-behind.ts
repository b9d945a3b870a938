import { limits } from "../../limits.ts";
import { baseOf, filesToWrite } from "../../task/drafts.ts";
import { definitionsIn } from "../../text/definitions.ts";
import { usesOfFile, usesOfName } from "../../workspace/reading/callers.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { LeftBehind } from "../live.ts";
import { asModelSees, type ReadOnlyTask } from "../open/disk.ts";

const MOST_SEARCHES = 30;

/** Searches the project as it would be with the drafts. A file that is still to be written gets its turn anyway. */
export async function leftBehind(open: ReadOnlyTask): Promise<LeftBehind[]> {
  const { task, contents } = open;
  const lost: { home: string; name?: string; change: string }[] = [];
  for (const { path, origin, proposal } of task.drafts.filter(({ proposal }) => !proposal.command)) {
    const to = task.drafts.find((draft) => draft.origin.from?.path === path)?.path;
    if (proposal.after === null) lost.push({ home: path, change: `${path} is ${to ? `moved to ${to}` : "deleted"}.` });
    // A move's old path may get new content, and then has to be compared with what it held.
    const before = origin.startsEmpty ? origin.before : baseOf(origin);
    if (origin.opaque || before === null || (to && proposal.after === null)) continue;
    const [was, is] = await Promise.all([before, proposal.after].map((hash) => contents.text(hash, origin.encoding)));
    if (was === undefined || is === undefined || was.length > limits.largeFileBytes) continue;
    const [kept, passesAllOn] = [definitionsIn(is), /^export \* |^from \S+ import \*/m.test(is)];
    // A name that is imported now is still there for others. One inside a module's path is another thing.
    const imports = is.split("\n").filter((line) => /\b(?:import|require|use)\b/.test(line));
    const imported = new Set(
      imports.flatMap((line) => line.replace(/(["']).*?\1|^\s*from \S+/g, "").match(/[\w$]+/g) ?? []),
    );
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
  if (!lost.length) return [];

  const visibility = await visibilityOf(asModelSees(open).target);
  const generated = task.drafts.flatMap(({ path, proposal }) => (proposal.command ? path : []));
  const [signal, waiting] = [AbortSignal.timeout(limits.searchMs), [...filesToWrite(task), ...generated]];
  const found = new Map<string, LeftBehind>();
  for (const { home, name, change } of lost.slice(0, MOST_SEARCHES)) {
    const uses = await (name ? usesOfName(visibility, name, home, signal) : usesOfFile(visibility, home, signal)).catch(
      () => [],
    );
    // A draft that imports a moved file has been written with the move in view.
    const isSeenTo = (path: string) =>
      !name &&
      change.includes(" moved ") &&
      task.drafts.some((draft) => draft.path === path && draft.proposal.after !== baseOf(draft.origin));
    for (const use of uses.filter(({ path }) => !waiting.includes(path) && !isSeenTo(path)))
      if (!found.has(use.path))
        found.set(use.path, { ...use, what: name ?? home, change: `${change} Bring this file's use of it in line.` });
  }
  return [...found.values()];
}
