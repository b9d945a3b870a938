import { type Dirent, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isSettingsFile } from "./settings-files.ts";
import { hasSecretName, isSecret } from "./visibility.ts";

// Finds a project's secret files and settings files, ignored ones too.
// The calls are synchronous, which is several times as quick.

/** What one look has learned of a folder. The next look lists it again only if it has changed. */
export interface Listing {
  path: string;
  /** Whether it is, or lies in, a folder such as `.secrets`, in which every file is secret. */
  isSecret: boolean;
  stamp?: string;
  folders: Listing[];
  files: string[];
  settings: string[];
}

export const unlisted = (path: string, isSecret = false): Listing => ({
  path,
  isSecret,
  folders: [],
  files: [],
  settings: [],
});

export const SKIPPED =
  /^(?:\.git|node_modules|bower_components|\.pnpm-store|\.venv|\.tox|\.nox|\.pixi|site-packages|Pods)$/;
const TURN_MS = 10;

/** The absolute paths of the secret `files` and the `settings` files under `top`, whose listings it brings up to date. */
export async function secretFilesUnder(top: Listing): Promise<Pick<Listing, "files" | "settings">> {
  const files: string[] = [];
  const settings: string[] = [];
  const waiting = [top];
  let since = performance.now();
  for (let folder = waiting.pop(); folder; folder = waiting.pop()) {
    const stamp = stampOf(statOf(folder.path));
    if (!stamp || stamp !== folder.stamp) list(folder, top);
    folder.stamp = stamp;
    for (const file of folder.files) files.push(file);
    for (const file of folder.settings) settings.push(file);
    for (const inner of folder.folders) waiting.push(inner);
    if (performance.now() - since < TURN_MS) continue;
    // The editor's other extensions share this thread.
    await setImmediate();
    since = performance.now();
  }
  return { files, settings };
}

function list(folder: Listing, top: Listing): void {
  const all = attempt(() => readdirSync(folder.path, { withFileTypes: true })) ?? [];
  const entries = folder !== top && isInstalled(folder.path, all) ? [] : all;
  const earlier = new Map(folder.folders.map((each) => [each.path, each]));
  const isDocker = folder.path.endsWith(`${sep}.docker`);
  folder.folders = [];
  folder.files = [];
  folder.settings = [];
  for (const entry of entries) {
    const { name } = entry;
    const path = () => join(folder.path, name);
    const isLink = entry.isSymbolicLink();
    // A link to a folder is followed only into a secret one, and only from outside, so the walk cannot go in circles.
    if (entry.isDirectory() || (isLink && !folder.isSecret && isSecret(name, true))) {
      if (!SKIPPED.test(name))
        folder.folders.push(earlier.get(path()) ?? unlisted(path(), folder.isSecret || isSecret(name, true)));
    } else if (folder.isSecret || isSecret(isDocker ? `.docker/${name}` : name, false)) folder.files.push(path());
    else {
      if (isLink) folder.files.push(...secretBehind(path(), top.path));
      if (isSettingsFile(folder.path, name)) folder.settings.push(path());
    }
  }
}

/** A Python environment can have any name. `vendor` is also a name for the project's own code. */
export function isInstalled(path: string, entries: Dirent[]): boolean {
  if (path.endsWith(`${sep}vendor${sep}bundle`)) return true;
  const marks = path.endsWith(`${sep}vendor`) ? ["autoload.php", "modules.txt"] : ["pyvenv.cfg", "conda-meta"];
  return entries.some(({ name }) => marks.includes(name));
}

/** The secret file that a link with an ordinary name leads to. It need not exist yet. */
function secretBehind(link: string, top: string): string[] {
  const ends = [attempt(() => resolve(link, "..", readlinkSync(link))), attempt(() => realpathSync.native(link))];
  return ends.flatMap((end) => (end && hasSecretName(relative(top, end).replaceAll(sep, "/")) ? end : []));
}

export const statOf = (path: string) => attempt(() => statSync(path, { throwIfNoEntry: false }));

/** Undefined just after a change, since a second change within the same tick of the clock would leave it the same. */
export function stampOf(stats: Stats | undefined): string | undefined {
  if (!stats) return "absent";
  const { ino, size, mtimeMs, ctimeMs } = stats;
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 50;
  return Math.abs(Date.now() - ctimeMs) < tickMs ? undefined : `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** What we cannot read, the developer's commands cannot read either. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
