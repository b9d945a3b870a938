import { existsSync, readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { gitFolderOf, sharedFileOf, workTreeOf } from "../git/repository.ts";
import { standingOf } from "../git/standing.ts";
import { hasSecretName } from "../reading/visibility.ts";
import * as outside from "./environments.ts";
import type { Setting } from "./layout.ts";
import { ancestorsOf, childOf, isIn, realOf } from "./paths.ts";
import { type Folder, has, INSTALLED, type Walk, walk, type Zone } from "./walk.ts";

/** All that a project's build uses: the project, and the folders and files outside it that it names. */
export interface Reach {
  /** Real paths, none inside another. The project is the first, and a build folder may not exist yet. */
  roots: { path: string; zone: Zone; folders: Folder[] }[];
  files: string[];
  /** The project's links to other things outside it. */
  looseLinks: string[];
  /** The variables that name a build folder, which can also have come from a settings file. */
  variables: Record<string, string>;
}

const MANIFESTS = ["package.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "pom.xml", "composer.json"]
  .concat(["build.gradle", "build.gradle.kts", "CMakeLists.txt", "Makefile", "Gemfile", "mix.exs", "pubspec.yaml"])
  .concat([".git"]);

/** The files that can name a dependency by its whole path. */
const LISTS_DEPENDENCIES = /^(?:go\.(?:mod|work)|package\.json|(?:Cargo|pyproject)\.toml|requirements.*\.txt)$/;

/** The files in which a build can be told of another folder. */
export const BUILD_FILE = new RegExp(
  `${LISTS_DEPENDENCIES.source}|^(?:[jt]sconfig.*\\.json|composer\\.json|pom\\.xml|Makefile|CMakeLists\\.txt|Gemfile|Pipfile|mix\\.exs|conftest\\.py|setup\\.cfg|(?:pubspec|pnpm-workspace)\\.yaml)$|\\.(?:toml|gradle|kts|ini|mk|sln|\\w+proj|config\\.\\w+)$`,
);

export const BUILD_OUTPUT = /^\.?(?:target|_?build.*|dist|out|bin|obj|next|nuxt|turbo|gradle|coverage|.*cache_*)$/i;

/** Tools look for these in the folders above a project, and some choose the version of a tool. */
const FOUND_ABOVE =
  /^(?:go\.work|rust-toolchain(?:\.toml)?|\.(?:tool-versions|nvmrc|editorconfig|(?:node|python|ruby|java)-version))$/;

const RELATIVE = [/(?:\.\.[\\/]+)+[^\s"'`<>,;:)\]}*]+/g, /(?<=["'](?:\w+:)?)\.\.[\\/][^"'\n*]+/g];
const ABSOLUTE = /(?<=^|[\s"'=]|(?:file|link):(?:\/\/)?)(?:\/|[A-Za-z]:[\\/])[^\s"',/][^\n"',]*/gm;
const YARN_ARCHIVE = /(?<="packageLocation": ")\.\.\/[^"]+?\.zip/g;

/** With `drafted`, the folders that the drafts of build files name count too. */
export async function reachOf(setting: Setting, how: Walk, drafted: Setting["drafts"] = new Map()): Promise<Reach> {
  const { target, top, commands, environment: env } = setting;
  const home = realOf(homedir()) ?? homedir();
  const reach: Reach = { roots: [{ path: top, zone: "own", folders: [] }], files: [], looseLinks: [], variables: {} };
  const isReached = (path: string) => reach.roots.some((root) => isIn([root.path], path));
  const isApart = (real: string) =>
    ![top, home, ...how.skipped].some((own) => isIn([real], own)) &&
    !isIn(how.skipped, real) &&
    !hasSecretName(childOf(real, "file").replaceAll(sep, "/"));

  function add(path: string, zone: Zone): boolean {
    const real = realOf(path) ?? path;
    if (!isReached(real) && isApart(real)) reach.roots.push({ path: real, zone, folders: [] });
    return isReached(real);
  }

  /** Only a project or a build's settings file is taken, so that no text can open any folder that it likes. */
  async function addNamed(path: string): Promise<boolean> {
    const real = isReached(path) ? undefined : realOf(path);
    if (!real) return false;
    const project = [real, ...ancestorsOf(real).slice(0, 2)].find(
      (folder) => isApart(folder) && MANIFESTS.some((name) => existsSync(join(folder, name))),
    );
    // A package of another repository can need the rest of that.
    if (project)
      return add((await workTreeOf(project).then((tree) => tree && isApart(tree) && tree)) || project, "own");
    if (BUILD_FILE.test(basename(real)) && !hasSecretName(real) && statSync(real).isFile()) reach.files.push(real);
    return false;
  }

  async function addNamedIn(text: string, folder: string, patterns: RegExp[]): Promise<void> {
    const names = new Set(patterns.flatMap((pattern) => text.match(pattern) ?? []));
    for (const name of names) await addNamed(resolve(folder, name.trim()));
  }

  const readBuildFile = (file: string, text = outside.textAt(file)) =>
    addNamedIn(text, dirname(file), LISTS_DEPENDENCIES.test(basename(file)) ? [...RELATIVE, ABSOLUTE] : RELATIVE);

  async function followLink({ path: folder, zone }: Folder, name: string): Promise<void> {
    const link = childOf(folder, name);
    const real = isReached(resolve(folder, destinationOf(link))) ? undefined : realOf(link);
    if (!real || isReached(real)) return;
    const isFolder = statSync(real).isDirectory();
    if (zone !== "own") {
      // A package in a shared store needs its neighbours there.
      const isLinkedPackage = isFolder && folder.includes("node_modules") && !real.includes(`${sep}node_modules${sep}`);
      return void (isLinkedPackage && (await addNamed(real)));
    }
    const isInstalled = INSTALLED.test(name) || outside.isEnvironment(real);
    // A link that came with the repository could lead anywhere.
    const isBuilt = isFolder && (isInstalled || BUILD_OUTPUT.test(name));
    const isOwn = isBuilt && (await standingOf(folder, name)) !== "committed";
    if (!(isOwn ? add(real, isInstalled ? "installed" : "output") : isFolder && (await addNamed(real))))
      reach.looseLinks.push(link);
  }

  async function lookInto(folder: Folder): Promise<void> {
    const { path, zone, entries } = folder;
    for (const { name, kind } of entries) {
      if (kind === "link") await followLink(folder, name);
      if (kind === "file" && name === "pyvenv.cfg") await addNamedIn(outside.editableInstalls(path), path, [ABSOLUTE]);
      if (kind !== "file" || zone !== "own") continue;
      if (BUILD_FILE.test(name)) await readBuildFile(childOf(path, name));
      if (name.startsWith(".pnp.")) {
        const archives = outside.textAt(childOf(path, name)).match(YARN_ARCHIVE) ?? [];
        reach.files.push(...archives.map((archive) => resolve(path, archive)));
      }
      // A linked work tree keeps its history in the main one.
      const gitFolder = name === ".git" && (await gitFolderOf(path));
      const history = gitFolder && dirname(await sharedFileOf(gitFolder, "config"));
      if (history && existsSync(join(history, "objects"))) add(history, "git");
      if (name === "Cargo.lock" || (name === "Cargo.toml" && path === top))
        Object.assign(reach.variables, outside.cargoFolders(env, target.root));
    }
    for (const manager of zone === "own" ? outside.MANAGERS : []) {
      if (has(folder, manager.lockFile))
        for (const found of outside.managedEnvironments(manager, env, path)) add(found, "installed");
    }
    for (const built of Object.values(reach.variables)) add(built, "output");
  }

  for (const found of outside.environmentsInUse(env, commands, target.root)) add(found, "installed");
  for (const command of commands) {
    for (const built of outside.cargoFoldersIn(command, target.root)) add(built, "output");
  }
  for (const [path, file] of drafted) {
    if (file && BUILD_FILE.test(basename(path)))
      await readBuildFile(join(target.root, path), Buffer.from(file.bytes).toString());
  }
  for (const folder of ancestorsOf(top)) {
    const found = outside.namesIn(folder).filter((name) => FOUND_ABOVE.test(name));
    reach.files.push(...found.map((name) => join(folder, name)));
    if (found.includes("go.work")) await addNamedIn(outside.textAt(join(folder, "go.work")), folder, [/\.\.?\/\S+/g]);
  }
  for (const root of reach.roots) {
    if (existsSync(root.path)) root.folders = await walk(root.path, root.zone, how);
    for (const folder of root.folders) await lookInto(folder);
  }

  const isInside = (path: string) => reach.roots.some((root) => root.path !== path && isIn([root.path], path));
  return {
    ...reach,
    roots: reach.roots.filter(({ path }) => !isInside(path)),
    files: [...new Set(reach.files)].filter((file) => !isReached(file) && existsSync(file)),
  };
}

export function destinationOf(link: string): string {
  try {
    return readlinkSync(link);
  } catch {
    return "";
  }
}
