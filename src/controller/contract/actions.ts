import { lstat } from "node:fs/promises";
import { join } from "node:path";
import type { FileChange } from "../../contract/contract.ts";
import { type Entry, fileChangeOf, listedPaths, type Revision } from "../../contract/revision.ts";
import { type Resolution, resolveEntries } from "../../workspace/files/resolve.ts";
import type { Target } from "../../workspace/target.ts";

/** Entries as exact files. A move is listed as its new path, and then the deletion of its old one. */
export async function resolveActions(target: Target, entries: Entry[], earlier?: Revision): Promise<Resolution> {
  const trusted = earlier ? listedPaths(earlier) : [];
  const unresolved: Resolution["unresolved"] = [];
  const special = new Map<string, FileChange>();
  const plain: Entry[] = [];
  const statOf = (path: string) => lstat(join(target.root, path)).catch(() => undefined);

  for (const entry of entries) {
    const isSpecial = entry.action === "generate" || (entry.action === "move" && entry.from);
    const found = isSpecial && (await (entry.action === "move" ? resolveMove : resolveGenerated)(entry));
    if (!found) plain.push(entry.action === "move" ? { ...entry, action: "edit" } : entry);
    else if (typeof found === "string") unresolved.push({ text: entry.text, reason: found, candidates: [] });
    else {
      special.set(found.path, found);
      plain.push({ ...entry, path: `./${found.path}`, action: "create" });
      if (found.from) plain.push({ text: found.from, path: `./${found.from}`, action: "delete", change: "" });
    }
  }

  /** The exact path, or why there is none. */
  async function exact(entry: Entry, trust: string[]): Promise<{ path?: string; reason: string }> {
    const { files, unresolved } = await resolveEntries(target, [entry], trust);
    const [doubt] = unresolved;
    return {
      path: files[0]?.path,
      reason: doubt?.isHidden ? "It is ignored or may hold secrets." : (doubt?.reason ?? ""),
    };
  }

  async function resolveGenerated(entry: Entry): Promise<FileChange | string> {
    const command = entry.command?.trim();
    if (!command || /[\p{Cc}\p{Cf}\u2028\u2029]/u.test(command))
      return "A generated file needs its command, in one line of plain text.";
    const { path, reason } = await exact({ ...entry, action: "edit" }, trusted);
    return path === undefined ? reason : { path, action: "generate", change: entry.change, command };
  }

  async function resolveMove(entry: Entry): Promise<FileChange | string> {
    const { from = "", change } = entry;
    // The move may have been made by now.
    const known = fileChangeOf(earlier, entry.path?.replace(/^\.\//, "") ?? "");
    if (known?.from === from.replace(/^\.\//, "")) return { ...known, change };
    // Nothing is trusted here: under a new name, a hidden file would be in the model's view.
    const old = await exact({ text: from, path: from, action: "delete", change: "" }, []);
    const { path, reason } = await exact({ ...entry, action: "create" }, []);
    if (old.path === undefined) return `${from} cannot be moved. ${old.reason}`;
    if (path === undefined) return reason;
    if (!(await statOf(old.path))?.isFile()) return `${old.path} is no file of the project, so it cannot be moved.`;
    if (await statOf(path)) return `${path} exists, and a move never overwrites.`;
    const isTaken = [...special.values()].some((other) => other.path === path || other.from === old.path);
    return isTaken ? "Another move has one of these paths." : { path, action: "move", from: old.path, change };
  }

  const resolution = await resolveEntries(target, plain, trusted);
  const editOf = (from?: string) =>
    resolution.files.find(({ path, action }) => path === from && action === "edit")?.change;
  const files = resolution.files.map((file): FileChange => {
    const own = special.get(file.path);
    // What is asked of a file under its old name is done under its new one.
    if (own) return { ...own, change: [file.change, editOf(own.from)].filter(Boolean).join("\n") };
    return [...special.values()].some(({ from }) => from === file.path)
      ? { path: file.path, action: "delete", change: "" }
      : file;
  });
  return { ...resolution, files, unresolved: [...resolution.unresolved, ...unresolved] };
}
