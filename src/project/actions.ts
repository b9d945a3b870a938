import { join, posix } from "node:path";
import { inWords } from "../contract/contract.ts";
import { type Entry, fileChangeOf, listedPaths, type PlannedFile, type Revision } from "../contract/revision.ts";
import { messageOf } from "../errors.ts";
import { entryAt, parentOf } from "../workspace/files/paths.ts";
import { type Resolution, resolveEntries } from "../workspace/files/resolve.ts";
import { requireCheckedOut } from "../workspace/git/sparse.ts";
import type { Target } from "../workspace/target.ts";

/** Entries as exact files, each path once. The old path of a move is listed as a deletion, unless it gets new content. */
export async function resolveActions(target: Target, given: Entry[], earlier?: Revision): Promise<Resolution> {
  const entries = given.map((entry) => (entry.action === "edit" && entry.replace?.length ? entry : inWords(entry)));
  const trusted = earlier ? listedPaths(earlier) : [];
  const unresolved: Resolution["unresolved"] = [];
  const special = new Map<string, PlannedFile & { entry: Entry }>();
  const doubt = ({ text }: Entry, reason: string) => unresolved.push({ text, reason, candidates: [] });
  const isSpecial = ({ action, from }: Entry) => action === "generate" || (action === "move" && Boolean(from));
  for (const entry of entries.filter(isSpecial)) {
    try {
      const file = await (entry.action === "move"
        ? resolveMove(target, entry, earlier)
        : resolveGenerated(target, entry, trusted));
      if (file.from && [...special.values()].some(({ path, from }) => path === file.path || from === file.from))
        throw new Error("Another move has one of these paths.");
      special.set(file.path, { ...file, entry });
    } catch (error) {
      doubt(entry, messageOf(error));
    }
  }

  // A move never overwrites a file, unless the contract deletes that file or moves it away. One that is refused
  // leaves its own file in place, which can block another.
  const plain = entries
    .filter((entry) => !isSpecial(entry))
    .map((entry): Entry => (entry.action === "move" ? { ...entry, action: "edit" } : entry));
  const listed = await resolveEntries(target, plain, trusted);
  const asked = (path: string) => listed.each.filter((file) => file?.path === path);
  const isMovedAway = (path: string) => [...special.values()].some(({ from }) => from === path);
  for (let size = -1; size !== special.size; ) {
    size = special.size;
    for (const move of special.values()) {
      const { path, from, entry } = move;
      if (asked(path).some((file) => file?.action === "delete") && from && !isMovedAway(path)) move.replaces = true;
      const isKnown = fileChangeOf(earlier, path)?.from === from;
      if (!from || isKnown || move.replaces || isMovedAway(path) || !(await entryAt(join(target.root, path)))) continue;
      special.delete(path);
      doubt(
        entry,
        `${path} exists, and a move never overwrites. Delete it in the same contract, or choose another path.`,
      );
    }
  }

  // An edit that is asked of a file under its old name is made under its new one.
  const changes = (path: string | undefined, ...actions: string[]) =>
    path === undefined ? [] : asked(path).flatMap((file) => (file && actions.includes(file.action) ? file.change : []));
  function planned(path: string): PlannedFile {
    const { entry, ...own } = special.get(path) ?? { entry: undefined };
    const isOld = isMovedAway(path);
    if ("path" in own) {
      const more = [...changes(path, "create"), ...(isOld ? [] : changes(path, "edit")), ...changes(own.from, "edit")];
      return { ...own, change: [...new Set([own.change, ...more])].filter(Boolean).join("\n") };
    }
    const created = changes(path, "create");
    if (isOld) return { path, action: created.length ? "create" : "delete", change: created.join("\n") };
    return listed.files.find((file) => file.path === path) ?? { path, action: "edit", change: "" };
  }
  const plainPaths = listed.each.map((file) => file?.path);
  const inOrder = entries.flatMap((entry) => {
    const own = [...special.values()].find((file) => file.entry === entry);
    return isSpecial(entry) ? [own?.path, own?.from] : plainPaths.shift();
  });
  const paths = [...new Set(inOrder)].filter((path) => path !== undefined);
  return { ...listed, files: paths.map(planned), unresolved: [...listed.unresolved, ...unresolved] };
}

/** Throws why the entry names no exact path. */
async function exactPath(target: Target, entry: Entry, trusted: string[]): Promise<string> {
  const { files, unresolved } = await resolveEntries(target, [entry], trusted);
  if (files[0]) return files[0].path;
  throw new Error(unresolved[0]?.isHidden ? "It is ignored or may hold secrets." : unresolved[0]?.reason);
}

async function resolveGenerated(target: Target, entry: Entry, trusted: string[]): Promise<PlannedFile> {
  const command = entry.command?.trim();
  if (!command || /[\p{Cc}\p{Cf}\u2028\u2029]/u.test(command))
    throw new Error("A generated file needs its command, in one line of plain text.");
  const path = await exactPath(target, { ...entry, action: "edit" }, trusted);
  return { path, action: "generate", change: entry.change, command };
}

async function resolveMove(target: Target, entry: Entry, earlier?: Revision): Promise<PlannedFile> {
  const { from: given = "", change } = entry;
  const plain = (path = "") => posix.normalize(path.replaceAll("\\", "/"));
  // The move may have been made by now.
  const known = fileChangeOf(earlier, plain(entry.path));
  if (known?.from === plain(given)) return { ...known, change };
  // Nothing is trusted here: under a new name, a hidden file would be in the model's view.
  const from = await exactPath(target, { text: given, path: given, action: "delete", change: "" }, []).catch(
    (error) => {
      throw new Error(`${given} cannot be moved. ${messageOf(error)}`);
    },
  );
  if (!(await entryAt(join(target.root, from)))?.isFile())
    throw new Error(`${from} is no file of the project, so it cannot be moved.`);
  // Any other path that differs from a file's only in its case is taken for a slip.
  const renamed = posix.join(parentOf(from), posix.basename(plain(entry.path)));
  const isCaseOnly = renamed === plain(entry.path) && renamed.toLowerCase() === from.toLowerCase();
  const path = isCaseOnly ? renamed : await exactPath(target, { ...entry, action: "create" }, []);
  if (path === from) throw new Error(`${from} would be moved to itself.`);
  await requireCheckedOut(target.root, [path]);
  return { path, action: "move", from, change };
}
