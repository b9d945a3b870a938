import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { editableInstalls, MANAGERS, managedEnvironments, textAt } from "../environments.ts";
import { putFile, type Setting } from "../layout.ts";
import { realOf } from "../paths.ts";
import type { Reach } from "../reach.ts";
import { has } from "../walk.ts";
import { linkTo } from "./filling.ts";
import type { Redirect } from "./redirect.ts";

// A project's own environments are copied with it. A Python that many projects share is not, and after `pip install -e`
// it imports the project from its real path, wherever a command runs.

/**
 * Python runs this at its start, after the installed packages have added their paths. It turns those that lead into
 * the project towards the copy, and then runs the `sitecustomize` that it stands in front of.
 */
const HOOK = `import importlib, json, os, sys

here = os.path.dirname(__file__)
with open(os.path.join(here, "folders.json"), encoding="utf-8") as file:
    copies, folders = json.load(file)
open(os.path.join(here, "loaded"), "w").close()


def is_in(folder, path):
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(folder + os.sep))


def moved(path):
    real = os.path.realpath(path)
    found = [copy + real[len(folder):] for folder, copy in folders if is_in(folder, real)]
    return found[0] if found and not is_in(copies, real) else path


# On Windows, pip.exe and its like have the path of the real environment's Python built in.
if moved(sys.prefix) != sys.prefix and hasattr(sys, "orig_argv"):
    import subprocess

    python = os.path.join(moved(sys.prefix), os.path.relpath(sys.executable, sys.prefix))
    os._exit(subprocess.call([python] + sys.orig_argv[1:]))


class FromCopy:
    """Some installs name each package's folder to a finder of their own."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        finders = [each for each in sys.meta_path[sys.meta_path.index(cls) + 1:] if hasattr(each, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        if spec and spec.has_location and moved(spec.origin) != spec.origin:
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, moved(spec.origin))
        if spec and spec.origin is None and spec.submodule_search_locations:
            folders = list(spec.submodule_search_locations)
            if folders != [moved(folder) for folder in folders]:
                spec.submodule_search_locations = [moved(folder) for folder in folders]
        return spec


sys.path[:] = [moved(path) if os.path.isabs(path) else path for path in sys.path if path != here]
sys.meta_path.insert(0, FromCopy)
own = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = own
`;

/** The variables that turn Python and its tools towards the copy, and a test of whether that has worked. */
export async function redirectPython(setting: Setting, reach: Reach, redirect: Redirect, scratch: string) {
  const { top, drafts, environment } = setting;
  const folder = join(scratch, "python");
  const folders = reach.roots.map(({ path }) => [path, redirect.path(path)]);
  await putFile(folder, "sitecustomize.py", { bytes: HOOK });
  await putFile(folder, "folders.json", { bytes: JSON.stringify([redirect.path(top), folders]) });
  const hasOwnConda = redirect.covers(realOf(environment.CONDA_PREFIX ?? "") ?? "");
  return {
    variables: {
      PYTHONPATH: [folder, ...(environment.PYTHONPATH ? [redirect.variable(environment.PYTHONPATH)] : [])].join(
        delimiter,
      ),
      // An install into a shared Python would change it for the real project too.
      ...(!hasOwnConda && { PIP_REQUIRE_VIRTUALENV: "1" }),
      ...(await managersIn(setting, reach, redirect, scratch)),
    },
    /** A command that sets PYTHONPATH itself, or runs `python -I`, does not load the hook. */
    whyBlind(): string | undefined {
      if (existsSync(join(folder, "loaded")) || ![...drafts.keys()].some((path) => path.endsWith(".py")))
        return undefined;
      const onPath = (environment.PATH ?? "").split(delimiter).filter(isAbsolute).map(dirname);
      const isShared = (prefix: string) => !redirect.covers(realOf(prefix) ?? prefix);
      return onPath.some((prefix) => isShared(prefix) && editableInstalls(prefix).includes(top))
        ? "a shared Python has the project installed from its own folder"
        : undefined;
    },
  };
}

/** Gives Poetry and Pipenv a folder in which the copied environments have the names that go with the copy's path. */
async function managersIn({ environment }: Setting, { roots }: Reach, redirect: Redirect, scratch: string) {
  const variables: Record<string, string> = {};
  for (const manager of MANAGERS) {
    const home = join(scratch, manager.variable);
    const projects = roots.flatMap(({ folders }) =>
      folders.filter((each) => each.zone === "own" && has(each, manager.lockFile)),
    );
    // Poetry notes there which Python a project uses.
    let chosen = "";
    for (const { path } of projects) {
      const renamed = (text: string) => text.replaceAll(manager.hashOf(path), manager.hashOf(redirect.path(path)));
      await mkdir(home, { recursive: true });
      for (const real of managedEnvironments(manager, environment, path))
        linkTo(redirect.path(realOf(real) ?? real), join(home, renamed(basename(real))), real);
      chosen = renamed(chosen || textAt(join(manager.home(environment, path), "envs.toml")));
    }
    if (chosen) await putFile(home, "envs.toml", { bytes: chosen });
    if (projects.length) variables[manager.variable] = home;
  }
  return variables;
}
