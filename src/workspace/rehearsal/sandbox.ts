import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { limits } from "../../limits.ts";
import { within } from "../files/paths.ts";
import { gitFolderOf, sharedFileOf, spelling } from "../git/repository.ts";
import { outputOf } from "../programs/processes.ts";
import { invocationOf } from "../programs/shells.ts";
import { withoutLogins } from "./environment.ts";
import { type Layout, putFile, type Setting } from "./layout.ts";
import * as machine from "./machine.ts";
import { isIn, realOf } from "./machine.ts";
import type { Sandbox } from "./place.ts";
import { allOf, foldersOf } from "./walk.ts";

/** A real folder with a layer over it. All writes land in the layer, and a socket under it cannot be reached. */
interface Overlay {
  folder: string;
  layer: string;
}

/** Bubblewrap lays the drafts over the project at its own path, so links and editable installs lead to the drafts. */
export async function buildSandbox(setting: Setting, sandbox: Sandbox): Promise<Layout> {
  const { target, top, drafts, scratch, environment, signal } = setting;
  const { fromTop, fromRoot } = spelling(top, target.root);
  const home = realOf(homedir()) ?? homedir();
  const hiddenPlaces = machine.privateFolders(sandbox.storage);
  const folders = await foldersOf(setting);
  const hidden = allOf(folders, "hidden");
  const gitFolder = await gitFolderOf(top);
  const gitSettings = gitFolder ? [await sharedFileOf(gitFolder, "config")] : [];
  const linked = allOf(folders, "installed").flatMap(({ path, entry }) => {
    const real = entry.isSymbolicLink() ? realOf(join(top, path)) : undefined;
    return real && (basename(real) === "node_modules" || existsSync(join(real, "pyvenv.cfg"))) ? real : [];
  });
  // A linked work tree keeps its history in the main one.
  const history = gitSettings.map(dirname).filter((folder) => existsSync(join(folder, "objects")));
  const tools = [...machine.toolFolders(environment, hiddenPlaces), ...linked, ...history];

  const overlays = new Map<string, Promise<Overlay>>();
  async function makeOverlay(folder: string): Promise<Overlay> {
    const own = await mkdtemp(join(scratch, "overlay-"));
    const layer = join(own, "layer");
    await Promise.all([mkdir(layer), mkdir(`${layer}.work`)]);
    for (const name of folder === top ? [] : await machine.secretsIn(folder)) await putFile(layer, name, { bytes: "" });
    await putSettings(folder, layer);
    return { folder, layer };
  }
  function overlayOn(folder: string): Promise<Overlay> {
    const overlay = overlays.get(folder) ?? makeOverlay(folder);
    overlays.set(folder, overlay);
    return overlay;
  }
  /** Puts the settings files that belong in `folder` into the one that stands for it, without their logins. */
  async function putSettings(folder: string, standIn: string): Promise<void> {
    for (const file of [...gitSettings, ...machine.SETTINGS_FILES.map((name) => join(home, name))]) {
      const path = within(folder, file);
      const text = path && (await readFile(file, "utf8").catch(() => undefined));
      if (path && text) await putFile(standIn, path, { bytes: await withoutLogins(target, text) });
    }
  }

  /** Bubblewrap's options. The private places start empty for each command, so none can leave a link in a later one's way. */
  async function options(command = ""): Promise<string[]> {
    const wanted = [...tools, ...machine.environmentsIn(command, target.root)];
    const isApart = (real: string) =>
      !isIn([top], real) && ![top, home, ...hiddenPlaces].some((own) => isIn([real], own));
    const shown = machine.outermost(wanted.flatMap((folder) => realOf(folder) ?? []).filter(isApart));
    const mounted = await Promise.all([...shown, top].map(overlayOn));
    const visible = mounted.map(({ folder }) => folder);

    const empty = await mkdtemp(join(scratch, "places-"));
    for (const folder of [...hiddenPlaces, home]) await mkdir(join(empty, folder), { recursive: true });
    await putSettings(home, join(empty, home));
    const isHidden = (path: string) => isIn(hiddenPlaces, path) && !isIn(visible, path);
    // Version managers put a link on PATH, and some systems keep the name server's address under /run or /mnt.
    const links = machine.outermost(
      wanted.filter(
        (path) => isHidden(path) && isIn(visible, realOf(path) ?? "/") && !visible.some((v) => isIn([path], v)),
      ),
    );
    const resolver = [realOf("/etc/resolv.conf") ?? []].flat().filter((file) => sandbox.network && isHidden(file));
    const sockets = (await machine.hostSockets()).filter((path) => !isIn([...hiddenPlaces, ...visible, "/dev"], path));
    // These can lie inside the project, as when the home folder itself is open.
    const ours = [sandbox.storage, scratch].flatMap((path) => realOf(path) ?? []).filter((path) => isIn(visible, path));
    return [
      ...["--unshare-pid", "--unshare-ipc", "--unshare-uts", ...(sandbox.network ? [] : ["--unshare-net"])],
      ...["--die-with-parent", "--new-session", "--cap-drop", "ALL"],
      ...["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"],
      ...["--size", `${2 ** 30}`, "--tmpfs", "/dev/shm", "--remount-ro", "/dev"],
      ...hiddenPlaces.flatMap((folder) => ["--bind", join(empty, folder), folder]),
      ...mounted.flatMap(({ folder, layer }) => ["--overlay-src", folder, "--overlay", layer, `${layer}.work`, folder]),
      ...links.flatMap((path) => ["--symlink", realOf(path) ?? "", path]),
      ...resolver.flatMap((file) => ["--ro-bind", file, file]),
      ...sockets.flatMap((path) => ["--ro-bind", "/dev/null", path]),
      ...ours.flatMap((path) => ["--tmpfs", path, "--remount-ro", path]),
      ...["--setenv", "HOME", home, "--setenv", "TMPDIR", "/tmp", "--chdir", target.root, "--"],
    ];
  }

  /** Runs a script of our own in the sandbox. */
  const inside = (script: string, args: string[]) =>
    withSecondTry(
      async () => {
        const all = [...(await options()), "/bin/sh", "-c", script, "sh", ...args];
        const child = spawn(sandbox.bwrap, all, {
          env: environment,
          detached: true,
          stdio: ["ignore", "pipe", "pipe"],
        });
        return outputOf(child, limits.fileBytes, signal);
      },
      ({ stderr }) => stderr,
    );

  // An empty file in the layer hides whatever is under it. Removing that file, from inside, leaves the path absent.
  const { layer } = await overlayOn(top);
  const drafted = [...drafts].map(([path, file]) => ({ path: fromTop(path), file }));
  const isOverdrawn = (path: string) => drafted.some((each) => each.path.startsWith(`${path}/`));
  const removed = drafted.filter(({ path, file }) => !file && !isOverdrawn(path)).map(({ path }) => path);
  const emptied = hidden.filter(({ entry }) => entry.isDirectory()).map(({ path }) => path);
  for (const { path } of hidden) await putFile(layer, path, { bytes: "" });
  const change = async (script: string, paths: string[]) => {
    const ran =
      paths.length > 0 &&
      (await inside(
        script,
        paths.map((path) => join(top, path)),
      ));
    if (ran && ran.code !== 0) throw new Error(`The sandbox did not start: ${ran.stderr.trim()}`);
  };
  await change('rm -f -- "$@" && mkdir -- "$@"', emptied);
  for (const { path, file } of drafted) if (file) await putFile(layer, path, file);
  // As after Apply, a folder goes with its last file.
  await change('rm -f -- "$@" && for file; do rmdir -p -- "$(dirname -- "$file")" 2>/dev/null; done; true', removed);

  return {
    hidden: hidden.map(({ path }) => fromRoot(path)),
    async invocation(command, shell) {
      const { program, args } = invocationOf(command, target.root, shell);
      return { program: sandbox.bwrap, args: [...(await options(command)), program, ...args], cwd: "/" };
    },
    asInProject: (output) => output,
    async read(path) {
      const { code, stdout, flooded } = await inside('test -f "$1" && exec cat -- "$1"', [join(target.root, path)]);
      return code === 0 && !flooded ? stdout : undefined;
    },
    whyBlind: async () => undefined,
  };
}

/** Bubblewrap does not start if a socket that it is to cover has closed in the meantime. The command has not run then. */
export async function withSecondTry<T>(attempt: () => Promise<T>, complaintOf: (result: T) => string): Promise<T> {
  const result = await attempt();
  return complaintOf(result).startsWith("bwrap: Can't ") ? attempt() : result;
}
