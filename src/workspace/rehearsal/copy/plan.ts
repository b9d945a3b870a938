import { basename, dirname, extname, relative } from "node:path";
import { sizeInWords } from "../../../text/lines.ts";
import { within } from "../../files/paths.ts";
import { visibilityOf } from "../../reading/visibility.ts";
import { textAt } from "../environments.ts";
import type { Setting } from "../layout.ts";
import { ancestorsOf, childOf, isIn } from "../paths.ts";
import { BUILD_OUTPUT, type Reach, reachOf } from "../reach.ts";
import { bytesIn, type Entry, type Folder, isSecretFile, stampOf, statsAt } from "../walk.ts";

/** What a copy is to hold. */
export interface Plan {
  reach: Reach;
  /** What is kept between trials, from the top of the disk down, each folder before those inside it. */
  folders: Folder[];
  /** The secret files, which are put in for each trial. */
  secrets: { folder: Folder; entry: Entry }[];
  /** Folders that are too large to copy, and that a link leads to. */
  linked: string[];
  /** Files that cannot be read, and build output that is too large. */
  leftOut: string[];
  bytes: number;
  /** Why commands in this copy may not see the drafts. */
  blind?: string;
}

/** Looks at every file of the project and of the folders that it names. Throws if they do not fit in `room` bytes. */
export async function planOf(setting: Setting, skipped: string[], room: number): Promise<Plan> {
  const leftOut: string[] = [];
  const how = { isDeep: true, skipped, signal: setting.signal, onUnreadable: (path: string) => leftOut.push(path) };
  const reach = await reachOf(setting, how, setting.drafts);
  const all = reach.roots.flatMap(({ folders }) => folders);
  const plan: Plan = { reach, folders: [], secrets: [], linked: [], leftOut, bytes: 0 };
  plan.bytes = all.reduce((sum, folder) => sum + bytesIn(folder), 0);
  const dropped = plan.bytes > room ? await shrink(setting, plan, all, room) : [];

  for (const folder of all) {
    if (dropped.length && isIn(dropped, folder.path)) continue;
    const entries = folder.entries.filter((entry) => {
      const { name, kind } = entry;
      if (kind === "folder") return !dropped.length || !dropped.includes(childOf(folder.path, name));
      // A lock belongs to a git that is running in the real project.
      if (folder.zone === "git" && name.endsWith(".lock")) return false;
      const isSecret = isSecretFile(folder, entry) || (folder.zone === "git" && holdsLogin(folder, name));
      return !(isSecret && plan.secrets.push({ folder, entry }));
    });
    plan.folders.push({ ...folder, entries });
  }
  // A build folder that is left out, or does not exist yet, starts empty.
  for (const { path, zone, folders } of reach.roots)
    if (!folders.length || dropped.includes(path)) plan.folders.push({ path, zone, entries: [] });
  const roots = reach.roots.map(({ path }) => path);
  plan.folders.unshift(...wayTo(roots, reach.files));
  return plan;
}

const holdsLogin = ({ path }: Folder, name: string) =>
  name === "config" && /:\/\/[^/\s]*@|extraheader|password/i.test(textAt(childOf(path, name)));

/** The folders above these folders and files, each with only what lies on the way. */
function wayTo(roots: string[], files: string[]): Folder[] {
  const way = new Map<string, Map<string, Entry>>();
  function add(path: string, entry: Omit<Entry, "name">): void {
    const entries = way.get(dirname(path)) ?? new Map();
    way.set(dirname(path), entries.set(basename(path), { ...entry, name: basename(path) }));
  }
  for (const file of files) {
    const stats = statsAt(file);
    if (!stats) continue;
    const { size, mode, mtimeMs } = stats;
    add(file, { kind: stats.isFile() ? "file" : "link", facts: { stamp: stampOf(stats), size, mode, mtimeMs } });
  }
  for (const end of new Set([...roots, ...way.keys()]))
    for (const path of [end, ...ancestorsOf(end)].slice(0, -1)) add(path, { kind: "folder" });
  return [...way]
    .sort(([one], [other]) => one.length - other.length)
    .map(([path, entries]) => ({ path, zone: "installed", entries: [...entries.values()] }));
}

/**
 * Drops the largest folders that a copy can do without, until the rest fits. Build output is left out, and is built
 * again. Another folder that git ignores, such as one of data, is linked. Dependencies are always copied.
 */
async function shrink({ target, top, drafts }: Setting, plan: Plan, all: Folder[], room: number): Promise<string[]> {
  const sizes = new Map(all.map((folder) => [folder.path, bytesIn(folder)]));
  const sizeOf = (path: string) => sizes.get(path) ?? 0;
  for (const { path } of all.toReversed())
    if (sizes.has(dirname(path))) sizes.set(dirname(path), sizeOf(dirname(path)) + sizeOf(path));
  const { verdictOf } = await visibilityOf({ ...target, root: top, readable: [], drafts: undefined }, true);
  const languages = new Set([...drafts.keys()].map(extname).filter(Boolean));
  const large = all.filter(({ path }) => path !== top && sizeOf(path) > room / 100);
  const dropped: string[] = [];

  for (const { path, zone } of large.toSorted((one, other) => sizeOf(other.path) - sizeOf(one.path))) {
    if (plan.bytes <= room || isIn(dropped, path)) continue;
    const inside = all.filter((folder) => isIn([path], folder.path));
    const own = within(top, path);
    const isIgnored = own && inside.every((each) => each.zone === "own") && (await verdictOf(own, true)) === "ignored";
    if (!isIgnored && zone !== "output") continue;
    const isOutput = zone === "output" || BUILD_OUTPUT.test(basename(path));
    (isOutput ? plan.leftOut : plan.linked).push(path);
    dropped.push(path);
    plan.bytes -= sizeOf(path);
    // Code there finds the project by its own real path, as Composer's loader does.
    if (!isOutput && inside.some(({ entries }) => entries.some(({ name }) => languages.has(extname(name)))))
      plan.blind = `${relative(target.root, path)} is too large to copy, and its code may load the project's own files`;
  }
  if (plan.bytes <= room) return dropped;
  const largest = large
    .filter(({ path }) => !isIn(dropped, path) && (dirname(path) === top || !sizes.has(dirname(path))))
    .sort((one, other) => sizeOf(other.path) - sizeOf(one.path))
    .slice(0, 3)
    .map(({ path }) => `${relative(target.root, path)} (${sizeInWords(sizeOf(path))})`);
  throw new Error(
    `The project is too big to copy. It needs ${sizeInWords(plan.bytes)}, and there is room for ${sizeInWords(room)}.` +
      (largest.length ? ` Its largest parts are ${largest.join(", ")}.` : ""),
  );
}
