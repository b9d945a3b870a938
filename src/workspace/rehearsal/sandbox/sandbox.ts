import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { mkdir, mkdtemp, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { limits } from "../../../limits.ts";
import { gitFolderOf, sharedFileOf } from "../../git/repository.ts";
import { outputOf } from "../../programs/processes.ts";
import { invocationOf } from "../../programs/shells.ts";
import { copiesFolder } from "../copy/cache.ts";
import { textAt } from "../environments.ts";
import { type BuildLayout, putFile, type Setting } from "../layout.ts";
import { childOf, isIn, outermost, realOf } from "../paths.ts";
import type { Sandbox } from "../place.ts";
import { type Reach, reachOf } from "../reach.ts";
import { bytesUnder, has } from "../walk.ts";
import { commandLine, makeOverlay } from "./bubblewrap.ts";
import { type Changes, layOver, withEmptiedFolders } from "./layers.ts";
import * as machine from "./machine.ts";
import { sandboxSigns } from "./signs.ts";
import * as secrets from "./withheld.ts";

/** These lead to programs that act for the developer. */
const SOCKET_NAME =
  /^(?:SSH_|GPG_AGENT|DBUS_|DOCKER_|CONTAINER_HOST$|XDG_RUNTIME_DIR$|TMUX|(?:WAYLAND_)?DISPLAY$)|ASKPASS/;

/** Without the network, package managers would try again for minutes. uv can build from its cache, if it is told to. */
const OFFLINE = {
  ...{ npm_config_fetch_retries: "0", pnpm_config_fetch_retries: "0", YARN_HTTP_RETRY: "0" },
  ...{ PIP_RETRIES: "0", CARGO_NET_RETRY: "0", UV_OFFLINE: "1" },
};

const SHARED = "/dev/shm/task-contract-tests";

/** The first opens a file outside the sandbox. The second runs the command, and then writes the network's counters there. */
const OPEN_REPORT = 'exec 4>"$1"; shift; exec "$@"';
const REPORT = '"$@" 4>&-; code=$?; while read -r line; do echo "$line"; done </proc/net/snmp >&4; exit $code';

/** Bubblewrap lays the drafts over the project at its own path, so links and editable installs lead to the drafts. */
export const buildSandbox: BuildLayout<Sandbox> = async (setting, sandbox, { folder: scratch }) => {
  const { target, top, drafts, environment, signal } = setting;
  const home = realOf(homedir()) ?? homedir();
  const ours = [sandbox.storage, copiesFolder(), scratch].flatMap((path) => realOf(path) ?? []);
  const privatePlaces = machine.privateFolders(ours);
  // What a draft names is not shown, or the model could open any project of the developer's to itself.
  const reach = await reachOf(setting, { isDeep: false, skipped: ours, signal });
  const secretFiles = secrets.secretFilesIn(reach.roots.flatMap(({ folders }) => folders));
  const withheld = sandbox.secrets
    ? { files: new Map() as secrets.Withheld, variables: [] }
    : await withheldIn(setting, reach);

  const extra = [...reach.files, ...(sandbox.secrets ? secretFiles : [])];
  if (sandbox.network) extra.push("/etc/resolv.conf");
  const shown = shownOf(setting, reach, extra, privatePlaces);
  const overlays = await Promise.all(shown.folders.map((folder) => makeOverlay(folder, scratch)));
  const isHidden = (path: string) => isIn(privatePlaces, path) && !isIn([...shown.folders, ...shown.files], path);

  const changes: Changes = new Map([...withheld.files].map(([path, bytes]) => [path, bytes && { bytes }]));
  for (const folder of shown.folders.filter((each) => !reach.roots.some(({ path }) => path === each))) {
    for (const name of sandbox.secrets ? [] : await machine.secretsIn(folder))
      changes.set(childOf(folder, name), { bytes: "" });
  }
  const gitFolder = await gitFolderOf(top);
  const settings = machine.SETTINGS_FILES.map((name) => join(home, name));
  for (const file of gitFolder ? [...settings, await sharedFileOf(gitFolder, "config")] : settings) {
    const text = textAt(file);
    if (text) changes.set(file, { bytes: sandbox.secrets ? text : await secrets.withoutLogins(target, text) });
  }
  const deleted = [...drafts].flatMap(([path, file]) => (file ? [] : join(target.root, path)));
  // Our own folders can lie inside the project, as when the home folder itself is open.
  for (const path of [...ours, ...withEmptiedFolders(deleted, target.root)]) changes.set(path, null);
  for (const [path, file] of drafts) if (file) changes.set(join(target.root, path), file);
  await layOver(overlays, changes, scratch);

  /**
   * The private places start empty for each command. An old bubblewrap follows a link where it makes a mount point, so
   * no mount point lies in a folder that the project or an earlier command could have changed.
   */
  async function sandboxed(shared?: string): Promise<string[]> {
    const empty = await mkdtemp(join(scratch, "places-"));
    for (const folder of [...privatePlaces, home, "/dev/shm"]) await mkdir(join(empty, folder), { recursive: true });
    for (const [path, file] of changes) if (file && isHidden(path)) await putFile(empty, path, file);
    for (const path of shown.links.filter(isHidden)) {
      await mkdir(dirname(join(empty, path)), { recursive: true });
      await symlink(realOf(path) ?? "/", join(empty, path));
    }
    const sockets = (await machine.hostSockets()).filter(
      (path) => !isIn([...privatePlaces, ...shown.folders, "/dev"], path),
    );
    const before = [
      ...["--unshare-pid", "--unshare-ipc", "--unshare-uts", ...(sandbox.network ? [] : ["--unshare-net"])],
      ...["--new-session", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"],
      ...["--bind", join(empty, "dev/shm"), "/dev/shm", "--remount-ro", "/dev"],
      ...(shared ? ["--bind", shared, SHARED] : []),
      ...privatePlaces
        .filter((folder) => !isIn(["/dev"], folder))
        .flatMap((folder) => ["--bind", join(empty, folder), folder]),
    ];
    const after = [
      ...shown.files.filter((file) => !changes.has(file)).flatMap((file) => ["--ro-bind", file, file]),
      ...sockets.flatMap((path) => ["--ro-bind", "/dev/null", path]),
      ...["--setenv", "HOME", home, "--setenv", "TMPDIR", "/tmp", "--chdir", target.root],
    ];
    return commandLine(sandbox.bubblewrap, before, overlays, after);
  }

  const variables = Object.entries(environment).filter(
    ([name]) => !SOCKET_NAME.test(name) && !withheld.variables.includes(name),
  );
  const env = { ...Object.fromEntries(variables), ...(!sandbox.network && OFFLINE) } as Record<string, string>;
  const report = join(scratch, "counters");
  const walls = {
    network: sandbox.network,
    files: [...withheld.files.keys()],
    variables: withheld.variables,
    links: reach.looseLinks.filter((link) => isHidden(realOf(link) ?? "/") && !withheld.files.has(link)),
    isHidden: (path: string) => isHidden(path) && ![top, home, ...privatePlaces].some((own) => isIn([path], own)),
  };
  return {
    hidden: [...walls.files, ...walls.links].map((path) => relative(target.root, path)),
    secretFiles,
    disk: { folder: scratch, written: () => bytesUnder(scratch, signal) },
    sharedAs: SHARED,
    async invocation(command, shell, shared) {
      const { program, args } = invocationOf(command, target.root, shell);
      const inside = ["/bin/sh", "-c", REPORT, "sh", program, ...args];
      return {
        program: "/bin/sh",
        args: ["-c", OPEN_REPORT, "sh", report, ...(await sandboxed(shared)), ...inside],
        cwd: "/",
        env,
      };
    },
    asInProject: (output) => output,
    signsIn: (ran, command) => sandboxSigns(setting, { ...walls, counters: textAt(report) }, ran, command),
    async read(path) {
      const script = ["/bin/sh", "-c", 'test -f "$1" && exec cat -- "$1"', "sh", join(target.root, path)];
      for (let triesLeft = 5; ; triesLeft--) {
        const [program = "", ...args] = await sandboxed();
        const child = spawn(program, [...args, ...script], { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
        const { code, stdout, stderr, flooded } = await outputOf(child, limits.fileBytes, signal);
        // A socket that bubblewrap was to cover can have closed in the meantime.
        if (!triesLeft || !stderr.startsWith("bwrap: Can't ")) return code === 0 && !flooded ? stdout : undefined;
      }
    },
    whyBlind: async () => undefined,
    close: async () => [],
  };
};

async function withheldIn(setting: Setting, { roots }: Reach) {
  const files = await secrets.withheldSecrets(secrets.secretFilesIn(roots.flatMap(({ folders }) => folders)));
  for (const path of await secrets.clineIgnored(setting, roots[0]?.folders ?? [])) files.set(path, null);
  return { files, variables: secrets.secretVariablesIn(setting.environment) };
}

/** The names of the files and variables that a closed sandbox would keep from this project's checks. */
export async function secretsOfProject(setting: Setting): Promise<string[]> {
  const reach = await reachOf(setting, { isDeep: false, skipped: [], signal: setting.signal });
  const { files, variables } = await withheldIn(setting, reach);
  return [...[...files.keys()].map((path) => relative(setting.target.root, path)), ...variables];
}

/** The real folders and files that the sandbox shows, and the links that lead to them. `extra` are single files. */
function shownOf({ top, environment }: Setting, { roots }: Reach, extra: string[], privatePlaces: string[]) {
  const home = realOf(homedir()) ?? homedir();
  const isApart = (real: string) =>
    !isIn([top], real) && ![top, home, ...privatePlaces].some((own) => isIn([real], own));
  const environments = roots.flatMap(({ folders }) => folders.filter((folder) => has(folder, "pyvenv.cfg")));
  const programs = machine.linkedPrograms(
    environment,
    environments.map(({ path }) => join(path, "bin")),
  );
  const tools = [...roots.map(({ path }) => path), ...machine.toolFolders(environment, privatePlaces)];
  const realsOf = (paths: string[]) => paths.flatMap((path) => realOf(path) ?? []);
  const known = [top, ...realsOf(tools).filter(isApart)];
  const needed = [...new Set(realsOf(programs))]
    .filter((real) => isIn(privatePlaces, real) && !isIn([top], real) && statSync(real).isFile())
    .flatMap((real) => machine.neededBy(real, privatePlaces));
  const all = outermost([...known, ...realsOf([...needed, ...extra]).filter(isApart)]);
  const folders = all.filter((path) => statSync(path).isDirectory());
  const spelled = [
    ...tools,
    ...programs,
    ...needed,
    ...extra,
    ...Object.values(environment).flatMap((value) => value ?? []),
  ];
  const leading = spelled.filter((path) => isIn(all, realOf(path) ?? "/") && isIn(privatePlaces, realOf(path) ?? "/"));
  return {
    folders,
    files: all.filter((path) => !folders.includes(path) && isIn(privatePlaces, path)),
    // Version managers put links on PATH, and those can lead through others.
    links: [...new Set([...leading, ...tools].flatMap((path) => machine.linksTo(path)))],
  };
}
