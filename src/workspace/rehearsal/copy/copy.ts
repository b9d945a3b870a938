import { existsSync, statSync } from "node:fs";
import { mkdir, rmdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, sep } from "node:path";
import { foldersAbove, locate, parentOf } from "../../files/paths.ts";
import { readProjectFile } from "../../files/snapshot.ts";
import { invocationOf } from "../../programs/shells.ts";
import { namesIn } from "../environments.ts";
import { type BuildLayout, type Layout, putFile, type Setting } from "../layout.ts";
import { ancestorsOf, childOf, isIn, outermost, realOf } from "../paths.ts";
import type { Copy } from "../place.ts";
import type { Scratch } from "../scratch.ts";
import { bytesUnder, has } from "../walk.ts";
import { claim, copiesFolder, homeOf, inBackground, makeRoom, markUsed, roomFor, tidy } from "./cache.ts";
import { fill, linkTo, mayNameProject, putEntry } from "./filling.ts";
import { guarded } from "./guard.ts";
import { changedSince, copySigns } from "./harm.ts";
import { type Plan, planOf } from "./plan.ts";
import { baseOf, prune } from "./pruning.ts";
import { redirectPython } from "./python.ts";
import { changedText, type Redirect, redirectTo } from "./redirect.ts";

/** The project's kept copy, brought up to date and with the drafts in it. It has one user until the layout is closed. */
export const buildCopy: BuildLayout<Copy> = async (setting, place, scratch) => {
  const home = await homeOf(setting.top);
  const lock = await claim(home, setting.signal, () => setting.onProgress?.({ done: 0, total: 0, isWaiting: true }));
  const release = () => lock.release().then(() => void tidy(home));
  try {
    await markUsed(home);
    const layout = await layOut(setting, place, scratch, home);
    return { ...layout, close: () => layout.close().finally(release) };
  } catch (error) {
    await scratch.remove();
    await release();
    throw error;
  }
};

/** Brings the copy up to date ahead of a trial. It gives way to one, which then goes on from where this has got to. */
export async function prepareCopy(setting: Setting, place: Copy): Promise<void> {
  const home = await homeOf(setting.top);
  await inBackground(home, async (givingWay) => {
    const { stamps } = await update({ ...setting, signal: AbortSignal.any([setting.signal, givingWay]) }, place, home);
    await stamps.save();
  });
}

const ownFolders = ({ storage }: Copy) => [storage, copiesFolder()].flatMap((path) => realOf(path) ?? []);

async function update(setting: Setting, place: Copy, home: string) {
  setting.onProgress?.({ done: 0, total: 0 });
  const plan = await planOf(setting, ownFolders(place), await roomFor(home));
  await makeRoom(home, plan.bytes);
  const roots = plan.reach.roots.map(({ path }) => path);
  const redirect = redirectTo(baseOf(home), roots);
  const stamps = await prune(home, setting.signal);
  await fill(setting, home, plan, stamps, redirect);
  return { plan, redirect, stamps };
}

async function layOut(setting: Setting, place: Copy, scratch: Scratch, home: string): Promise<Layout> {
  const { target, environment, signal } = setting;
  const { guard } = place;
  const { plan, redirect } = await update(setting, place, home);
  const { reach } = plan;
  const root = redirect.path(target.root);
  await addForTrial(setting, plan, redirect, scratch);
  await putDrafts(setting, root, redirect);

  const python = await redirectPython(setting, reach, redirect, scratch.folder);
  const closed = outermost(reach.roots.map(({ path }) => path).filter(existsSync));
  const hasPnpm = plan.folders.some((folder) => folder.zone === "own" && has(folder, "pnpm-lock.yaml"));
  const variables = Object.entries({ ...environment, ...reach.variables });
  const env = {
    ...Object.fromEntries(
      variables.map(([name, value = ""]) => [name, name === "HOME" ? value : redirect.variable(value)]),
    ),
    ...python.variables,
    // These would link new files to a store that the real dependencies are linked to as well.
    UV_LINK_MODE: process.platform === "darwin" ? "clone" : "copy",
    ...(hasPnpm && {
      npm_config_package_import_method: "clone-or-copy",
      pnpm_config_package_import_method: "clone-or-copy",
    }),
    // Landlock lets nothing be made directly in a folder that holds the project.
    ...(guard?.name === "Landlock" &&
      closed.some((path) => isIn([realOf(tmpdir()) ?? ""], path)) && { TMPDIR: scratch.folder }),
  };
  const fromRoot = (path: string) => relative(target.root, path).replaceAll(sep, "/");
  return {
    hidden: plan.leftOut.map(fromRoot),
    secretFiles: plan.secrets.flatMap(({ folder, entry }) =>
      folder.zone === "git" ? [] : childOf(folder.path, entry.name),
    ),
    disk: { folder: home, written: async () => (await bytesUnder(baseOf(home), signal)) - plan.bytes },
    async invocation(command, shell) {
      const own = invocationOf(redirect.text(command), root, shell);
      const before = guard ? guarded(guard, closed, [baseOf(home), scratch.folder]) : [];
      const [program = "", ...args] = [...before, own.program, ...own.args];
      return { ...own, program, args, env: { ...env, ...own.env } };
    },
    asInProject: (output) => redirect.back(output.replace(/^landlock-run: partial .*\n/, "")),
    signsIn: async (ran) => copySigns(ran, { guard, closed, leftOut: plan.leftOut, own: home }),
    async read(path) {
      const bytes = (await readProjectFile(root, path).catch(() => undefined))?.bytes;
      return bytes && changedText(bytes, redirect.back);
    },
    whyBlind: async () => plan.blind ?? python.whyBlind(),
    close: async () => (await changedSince(reach, guard, ownFolders(place))).map(fromRoot),
  };
}

/** Adds what must not rest in the copy: the secret files, and links to the real things that lie around the project. */
async function addForTrial({ top }: Setting, plan: Plan, redirect: Redirect, scratch: Scratch): Promise<void> {
  for (const { folder, entry } of plan.secrets) {
    const real = childOf(folder.path, entry.name);
    scratch.alsoRemove(redirect.path(real));
    if (!(await putEntry(top, folder, entry, redirect))) plan.leftOut.push(real);
  }
  const around = ancestorsOf(top).flatMap((folder) =>
    // Git would take a repository above for the copy's own.
    namesIn(folder).flatMap((name) => (name === ".git" ? [] : childOf(folder, name))),
  );
  for (const real of [...plan.linked, ...around]) {
    // What is there already stays, and what cannot be linked is missed only if a command looks for it.
    await Promise.resolve()
      .then(() => existsSync(redirect.path(real)) || isCostlyToLink(real) || linkTo(real, redirect.path(real)))
      .catch(() => {});
  }
  for (const folder of plan.folders.filter((each) => each.zone === "git" && has(each, "HEAD"))) {
    const objects = join(folder.path, "objects");
    if (existsSync(objects))
      await putFile(redirect.path(objects), "info/alternates", { bytes: `${objects.replaceAll(sep, "/")}\n` });
  }
}

const AROUND_BYTES = 2 ** 20;

/** On Windows a file is copied in place of a link, for each trial, and a project can lie among videos and installers. */
function isCostlyToLink(real: string): boolean {
  if (process.platform !== "win32") return false;
  const stats = statSync(real);
  return stats.isFile() && stats.size > AROUND_BYTES;
}

async function putDrafts({ target, top, drafts }: Setting, root: string, redirect: Redirect): Promise<void> {
  await mkdir(root, { recursive: true });
  // Deletions come first, since on some disks two paths that differ in case are one file.
  for (const [path, file] of [...drafts].sort(([, one], [, other]) => Number(!!one) - Number(!!other))) {
    // This refuses a path in a linked folder, which is the project's own.
    await locate(root, parentOf(path));
    const folder = { path: dirname(join(target.root, path)), zone: "own" as const, entries: [] };
    const isRedirected = file && mayNameProject(top, folder, { name: basename(path), kind: "file" });
    await putFile(root, path, isRedirected ? { ...file, bytes: changedText(file.bytes, redirect.text) } : file);
    // Python would still import an empty folder.
    for (const above of file ? [] : foldersAbove(path).reverse()) await rmdir(join(root, above)).catch(() => {});
  }
}
