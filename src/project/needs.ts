import { posix } from "node:path";
import { type Entry, fileChangeOf, type PlannedFile, type Revision } from "../contract/revision.ts";

const plain = (path = "") => posix.normalize(path.trim().replaceAll("\\", "/")).replace(/^\//, "");

/**
 * Gives each resolved file the `needs` and the `read` of its entry. A contract's text has no place for them, so a
 * developer's edit keeps those of the `earlier` revision. If `needs` names no file of the contract, the writer waits for
 * all earlier files.
 */
export function withNeeds(files: PlannedFile[], entries: Entry[], earlier?: Revision): PlannedFile[] {
  const listed = new Map(files.map(({ path }) => [path, path]));
  // Models go on calling a moved file by its old path.
  for (const { path, from } of files) if (from) listed.set(from, path);
  const isNew = (path: string) => files.some((file) => file.path === path && (file.action === "create" || file.from));
  return files.map(({ needs: _needs, read: _read, ...file }) => {
    const entry = entries.find(({ path }) => plain(path) === file.path);
    const given = (field: "needs" | "read") =>
      (entry?.[field] ?? fileChangeOf(earlier, file.path)?.[field])?.map(plain);
    const read = [...new Set(given("read")?.map((path) => listed.get(path) ?? path))].filter(
      (path) => path !== file.path,
    );
    const needs = given("needs")?.flatMap((path) => listed.get(path) ?? []);
    // A file that the task makes can only be read once it is drafted.
    const known = needs && needs.length === given("needs")?.length && [...new Set([...needs, ...read.filter(isNew)])];
    return { ...file, ...(known && { needs: known }), ...(read.length > 0 && { read }) };
  });
}
