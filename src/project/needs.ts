import { posix } from "node:path";
import { type Entry, fileChangeOf, type PlannedFile, type Revision } from "../contract/revision.ts";

const plain = (path = "") => posix.normalize(path.trim().replaceAll("\\", "/")).replace(/^\//, "");

/**
 * Gives each resolved file the `needs` of its entry. A contract's text has no place for them, so a developer's edit
 * keeps those of the `earlier` revision. If one names no file of the contract, the writer waits for all earlier files.
 */
export function withNeeds(files: PlannedFile[], entries: Entry[], earlier?: Revision): PlannedFile[] {
  const listed = new Map(files.map(({ path }) => [path, path]));
  // Models go on calling a moved file by its old path.
  for (const { path, from } of files) if (from) listed.set(from, path);
  return files.map(({ needs: _, ...file }) => {
    const given =
      entries.find(({ path }) => plain(path) === file.path)?.needs ?? fileChangeOf(earlier, file.path)?.needs;
    const needs = given?.flatMap((path) => listed.get(plain(path)) ?? []);
    return needs && needs.length === given?.length ? { ...file, needs } : file;
  });
}
