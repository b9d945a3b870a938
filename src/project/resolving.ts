import { lstat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Contract, FileChange } from "../contract/contract.ts";
import {
  type Entry,
  fileChangeOf,
  headingOf,
  namedChecks,
  type Outline,
  outlineOf,
  type Revision,
} from "../contract/revision.ts";
import { messageOf } from "../errors.ts";
import { limits } from "../limits.ts";
import { hidesExitCode } from "../runners/exit-code.ts";
import { requireFileCount } from "../task/decide.ts";
import { refuse, requireSize } from "../task/refusal.ts";
import { holdsPlaceholder } from "../text/keys/placeholders.ts";
import { replaced } from "../text/replacing.ts";
import { within } from "../workspace/files/paths.ts";
import { titleToStore } from "../workspace/reading/door.ts";
import { visibleText } from "../workspace/reading/reads.ts";
import { visibilityOf } from "../workspace/reading/visibility.ts";
import type { Target } from "../workspace/target.ts";
import { resolveActions } from "./actions.ts";
import { withNeeds } from "./needs.ts";

/**
 * Sets a contract against the disk. Paths that an earlier revision listed keep their meaning. `doubts` are the
 * unresolved entries that a model could mend, which leaves out hidden files: only the developer can add those.
 */
export async function resolveRevision(target: Target, outline: Outline, by: Revision["by"], earlier?: Revision) {
  const { terms, entries, ...rest } = outline;
  requireFileCount(entries.length);
  for (const { command } of [...entries, ...namedChecks(terms), { command: terms.format }])
    if (command) requireRunnable(command);
  const { files, unresolved, corrected } = await resolveActions(target, entries, earlier);
  const revision: Revision = {
    ...rest,
    by,
    contract: { ...terms, files: withNeeds(files, entries, by === "developer" ? earlier : undefined) },
    files: files.map(({ path }) => path),
    unresolved: unresolved.map(({ isHidden, ...entry }) => entry),
    ...(corrected.length > 0 && { corrected }),
  };
  const title = await titleToStore(target, headingOf(revision));
  return { revision: { ...revision, ...title }, doubts: unresolved.filter(({ isHidden }) => !isHidden) };
}

export function requireRunnable(command: string): void {
  requireSize(command, limits.typedBytes, "A command");
  if (holdsPlaceholder(command))
    refuse("A command holds the placeholder of a hidden key, which would not be put back. Give one that needs no key.");
}

/** A correction keeps what the earlier revision said and the new one is silent on. */
export async function submitted(target: Target, contract: Contract, earlier?: Revision) {
  const { terms, entries, ...outline } = outlineOf(contract);
  const { files, findings, ...before } = earlier?.contract ?? {};
  const { format, ...said } = { ...before, ...terms };
  const kept = earlier && { fields: earlier.fields, checkMode: earlier.checkMode };
  const meant = await Promise.all(entries.map((entry) => withoutInventedFolder(target, rooted(target, entry))));
  const { revision, doubts } = await resolveRevision(
    target,
    { ...outline, ...kept, terms: { ...said, ...(format && { format }) }, entries: meant },
    "model",
    earlier,
  );
  const faults = doubts.map(({ text, reason, candidates }) => `${text}: ${reason} ${candidates.join(", ")}`.trim());
  faults.push(...namedChecks(terms).flatMap(({ command = "" }) => faultInCheck(command) ?? []));
  const missing: string[] = [];
  for (const file of revision.contract.files) {
    const exists = await isThere(target, file.path);
    const isMovedAway = revision.contract.files.some(({ from }) => from === file.path);
    if (exists && file.action === "create" && !isMovedAway) file.action = "edit";
    const isNew = !isDeepStrictEqual(file.replace, fileChangeOf(earlier, file.path)?.replace);
    if (exists && file.replace && isNew) faults.push(...(await replacementFaults(target, file.path, file.replace)));
    if (!exists && (file.action === "edit" || file.action === "delete") && !fileChangeOf(earlier, file.path)) {
      missing.push(file.path);
      faults.push(`${file.path} does not exist. Name a file of the project, or set its action to create.`);
    }
  }
  return { revision, faults, missing };
}

/** What to tell a model about a check that could pass when it should fail. */
export function faultInCheck(command: string): string | undefined {
  const why = hidesExitCode(command);
  return why && `The check ${command} hides its exit code. ${why} Give the command alone. Long output is cut for you.`;
}

async function replacementFaults(target: Target, path: string, replace: NonNullable<FileChange["replace"]>) {
  const text = await visibleText(await visibilityOf(target), path);
  try {
    return (text === undefined ? [] : replaced(path, text, replace).clashes).map(
      (clash) => `${clash} They are made in order, so reorder them, or swap two names through a temporary third.`,
    );
  } catch (error) {
    return [`${messageOf(error)} Correct its replace, or leave that out and say the change in words.`];
  }
}

const isThere = ({ root }: Target, path: string) => lstat(join(root, path)).then(Boolean, () => false);

/**
 * A small model puts a folder of its own, such as path/to/, before a real path, and repeats it when told. If it wants to
 * edit a file, and the project has no such folder, the rest of the path is taken. A deletion is never guessed at.
 */
async function withoutInventedFolder(target: Target, entry: Entry): Promise<Entry> {
  const names = entry.path?.split("/").filter((name) => name !== ".") ?? [];
  if (
    entry.action !== "edit" ||
    names.length > 12 ||
    names.some((name) => /^(?:\.\.|~|\w:)?$/.test(name)) ||
    (await isThere(target, names[0] ?? ""))
  )
    return entry;
  for (let from = 1; from < names.length; from++) {
    const path = `./${names.slice(from).join("/")}`;
    if (await isThere(target, path)) return { ...entry, path, given: entry.path };
  }
  return entry;
}

/** Models write the project's root as "/". A pattern names no file. */
export function rooted({ root }: Target, entry: Entry): Entry {
  const fromRoot = (path: string) =>
    isAbsolute(path) && within(root, path) !== undefined ? path : path.trim().replace(/^\/(?!\/)/, "./");
  const inProject = (path: string) => (isAbsolute(path) && within(root, path)) || path;
  const path = entry.path && !/[*?]|\{.*,.*\}/.test(entry.path) ? fromRoot(entry.path) : undefined;
  return { ...entry, path, from: entry.from && fromRoot(entry.from), read: entry.read?.map(inProject) };
}
