import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { limits } from "../../limits.ts";
import { isPlainName } from "../files/paths.ts";
import { fewAtOnce } from "../git/marks.ts";
import { statusOf } from "../git/queries.ts";
import { textsAt } from "../reading/secret-file.ts";
import { isInstalled, SKIPPED } from "../reading/secret-walk.ts";
import { GENERATED } from "../reading/settings-files.ts";
import { hasSecretName } from "../reading/visibility.ts";
import type { Side } from "./changes.ts";
import { contentsOf } from "./contents.ts";
import { fromTarget, type History, isHidden } from "./history.ts";

// Git records `mv conf.txt .env` as a deletion if it ignores `.env`. Only the two files' lines show that it was a move.

/** An ignored folder can hold any number of files. The shallowest are compared. */
const MOST_FILES = 2000;
const MOST_FOLDERS = 500;
const FILES_AT_ONCE = 50;

/** The paths of those `deleted` files whose text is now in a hidden file that git does not track. */
export async function movedAway(history: History, deleted: Side[]): Promise<string[]> {
  const files = deleted.length ? await untrackedHidden(history) : [];
  if (!files.length) return [];
  const hidden = await fewAtOnce(files, async (path) => {
    const [text = ""] = await textsAt(join(history.top, path), limits.largeFileBytes);
    const lines = linesIn(text);
    return { lines, size: sizeOf([...lines]), isSecret: hasSecretName(path) };
  });
  function isMoved(text: string): boolean {
    const old = [...linesIn(text)];
    const oldSize = sizeOf(old);
    // As in git, half must be the same. A secret file may have grown by any amount since.
    return hidden.some(({ lines, size, isSecret }) => {
      const least = Math.max(1, oldSize, isSecret ? 0 : size) / 2;
      return Math.min(size, oldSize) >= least && sizeOf(old.filter((line) => lines.has(line))) >= least;
    });
  }
  const moved: string[] = [];
  for (let from = 0; from < deleted.length; from += FILES_AT_ONCE) {
    const contents = await contentsOf(history, deleted.slice(from, from + FILES_AT_ONCE), limits.largeFileBytes);
    for (const [{ path }, content] of contents) if ("text" in content && isMoved(content.text)) moved.push(path);
  }
  return moved;
}

const linesIn = (text: string) => new Set(text.split(/[\r\n]+/).map((line) => line.trim()));
const sizeOf = (lines: string[]) => lines.reduce((sum, { length }) => sum + length, 0);

/** From the top of the repository. Dependencies and build output are left out. */
async function untrackedHidden(history: History): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, untracked, ignored } of await statusOf(history.git, [], true))
    if (ignored || (untracked && (await isHidden(history, fromTarget(history, path))))) paths.push(path);
  let folders = 0;
  // The loop also visits what is added meanwhile.
  for (const path of paths) {
    if (!path.endsWith("/") || GENERATED.test(path) || SKIPPED.test(path.split("/").at(-2) ?? "")) continue;
    if (paths.length > MOST_FILES || ++folders > MOST_FOLDERS) break;
    const folder = join(history.top, path.slice(0, -1));
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    if (!isInstalled(folder, entries))
      for (const entry of entries) paths.push(`${path}${entry.name}${entry.isDirectory() ? "/" : ""}`);
  }
  return paths.filter((path) => !path.endsWith("/") && isPlainName(path)).slice(0, MOST_FILES);
}
