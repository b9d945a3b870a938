import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { isTestPath } from "../../text/tests.ts";
import { parentOf } from "../files/paths.ts";
import { inBatches } from "../git/marks.ts";
import { standingOf } from "../git/standing.ts";
import { clineRulesIn } from "../reading/ignore-rules.ts";
import { isSecret, openedBy } from "../reading/visibility.ts";
import type { Setting } from "./layout.ts";

/** A folder of the staged project, by its path from the top. */
export interface Folder {
  path: string;
  /** What it holds, without the `hidden` and the `installed`. */
  entries: Dirent[];
  /** What is secret or in `.clineignore`. */
  hidden: Dirent[];
  /** Folders of installed dependencies, or links to such. They are needed whole, so nothing in them is hidden. */
  installed: Dirent[];
}

const INSTALLED = /^(?:node_modules|\.venv|\.tox|\.nox|\.pixi|site-packages)$/;

export const pathOf = (folder: string, { name }: Dirent) => (folder ? `${folder}/${name}` : name);

/**
 * Every folder of the project, ignored ones too, each before those inside it. It follows no link and leaves out
 * `.git`. It looks at names alone, since a rehearsal waits for it.
 */
export async function foldersOf({ target, top, signal }: Setting): Promise<Folder[]> {
  const list = (path: string) => readdir(join(top, path), { withFileTypes: true }).catch((): Dirent[] => []);
  const isOpened = openedBy(target, top);
  const folders: Folder[] = [];

  type Next = { path: string; above?: Folder; entry?: Dirent; rules?: Awaited<ReturnType<typeof clineRulesIn>> };
  async function visit({ path, above, entry, rules: outer }: Next): Promise<Next[]> {
    const all = await list(path);
    const has = (name: string) => all.some((each) => each.name === name);
    if (above && entry && (has("pyvenv.cfg") || has("conda-meta"))) return moved(entry, above, "installed");
    if (above && entry && outer?.ignores(`${path}/`) && !isOpened(`${path}/`)) return moved(entry, above, "hidden");

    const rules = has(".clineignore") ? await clineRulesIn({ ...target, root: top }, path, outer) : outer;
    const folder: Folder = { path, entries: [], hidden: [], installed: [] };
    folders.push(folder);
    for (const each of all) {
      if (each.name === ".git") continue;
      const [own, isFolder] = [pathOf(path, each), each.isDirectory()];
      const isClosed = !isFolder && rules?.ignores(own) && !isOpened(own);
      const isHidden = isClosed || (isSecret(own, isFolder) && !(each.isFile() && (await isFixture(top, own))));
      const isInstalled = !each.isFile() && INSTALLED.test(each.name);
      folder[isInstalled ? "installed" : isHidden ? "hidden" : "entries"].push(each);
    }
    const inside = folder.entries.filter((each) => each.isDirectory());
    return inside.map((each) => ({ path: pathOf(path, each), above: folder, entry: each, rules }));
  }

  for (let level: Next[] = [{ path: "" }]; level.length; level = (await inBatches(level, visit)).flat())
    signal.throwIfAborted();
  return folders;
}

/** Tests may need a `.env` or a key of their own. A command could read a committed one from git's history anyway. */
const isFixture = async (top: string, path: string) =>
  isTestPath(`${parentOf(path)}/`) && (await standingOf(top, path)) === "committed";

/** Only a look inside tells a virtual environment from another folder. */
function moved(entry: Dirent, above: Folder, to: "installed" | "hidden"): [] {
  above.entries = above.entries.filter((each) => each !== entry);
  above[to].push(entry);
  return [];
}

/** The entries of one kind in all these folders, each with its path from the top. */
export const allOf = (folders: Folder[], kind: "hidden" | "installed") =>
  folders.flatMap((folder) => folder[kind].map((entry) => ({ path: pathOf(folder.path, entry), entry })));
