import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";

/** Every file under `root`, as path: bytes. Read here, not through the extension, since this is the measure of its gate. */
export function contents(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile() || entry.isSymbolicLink());
  const read = files.flatMap((entry) => {
    const file = join(entry.parentPath, entry.name);
    const path = relative(root, file).replaceAll("\\", "/");
    // Git refreshes its index whenever it is asked for a status.
    if (path.startsWith(".git/index")) return [];
    return [[path, entry.isFile() ? readFileSync(file) : readlinkSync(file, "buffer")]];
  });
  return Object.fromEntries(read);
}

export const changedBetween = (before, after) =>
  Object.keys({ ...before, ...after }).filter((path) => !(before[path] && after[path]?.equals(before[path])));

export const isTest = (path) => /^tests?\/|(^|\/)(test\.js|conftest\.py|test_\w+\.py|\w+_test\.go)$/.test(path);

/** What is a part of the work, and not git's or a test run's. */
export const isWork = (path) => !/(^|\/)(\.git|__pycache__|\.pytest_cache)(\/|$)/.test(path);

/** The changed files that the task's own fix leaves alone. A new test is good practice, so tests are counted apart. */
export function besideTheFix({ needs }, changed) {
  const beside = changed.filter((path) => isWork(path) && !needs.includes(path));
  return { changedTests: beside.filter(isTest), changedOthers: beside.filter((path) => !isTest(path)) };
}
