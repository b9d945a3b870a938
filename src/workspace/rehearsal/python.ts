import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { putFile, type Setting } from "./layout.ts";

// After `pip install -e`, Python imports the project from its own path, wherever a command runs.

/**
 * Python runs this at its start, after the installed packages have added their paths. It turns those that lead into
 * the project towards the copy, and then runs the `sitecustomize` that it stands in front of.
 */
const HOOK = `import importlib, json, os, sys

here = os.path.dirname(__file__)
with open(os.path.join(here, "folders.json"), encoding="utf-8") as file:
    project, copy = json.load(file)
open(os.path.join(here, "loaded"), "w").close()


def moved(path):
    real = os.path.realpath(path)
    is_inside = os.path.normcase(real + os.sep).startswith(os.path.normcase(project + os.sep))
    return copy + real[len(project):] if is_inside and "site-packages" not in real else path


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

/** `installed` are the project's own folders of dependencies. */
export async function redirectPython(
  { top, scratch, drafts, environment }: Setting,
  copy: string,
  installed: string[],
) {
  const folder = join(scratch, "python");
  await putFile(scratch, "python/sitecustomize.py", { bytes: HOOK });
  await putFile(scratch, "python/folders.json", { bytes: JSON.stringify([top, copy]) });
  return {
    environment: (given: Record<string, string>) => ({
      ...given,
      PYTHONPATH: [folder, ...(given.PYTHONPATH ? [given.PYTHONPATH] : [])].join(delimiter),
      // The environment is the developer's own. Nothing is to be written to it, least of all the copy's path.
      PYTHONDONTWRITEBYTECODE: "1",
      UV_NO_SYNC: "1",
    }),
    /** A command that sets PYTHONPATH itself, or runs `python -I`, does not load the hook. */
    async whyBlind(): Promise<string | undefined> {
      if (existsSync(join(folder, "loaded")) || ![...drafts.keys()].some((path) => path.endsWith(".py")))
        return undefined;
      const onPath = (environment.PATH ?? "").split(delimiter).filter(isAbsolute).map(dirname);
      for (const prefix of [...installed, ...onPath])
        if (await hasEditable(prefix, top)) return "Python has the project installed from its own folder";
      return undefined;
    },
  };
}

async function hasEditable(prefix: string, top: string): Promise<boolean> {
  const list = async (folder: string) => (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
  const versions = (await list(join(prefix, "lib"))).filter((path) => /python[\d.]*$/.test(path));
  for (const library of [join(prefix, "Lib"), ...versions])
    for (const file of await list(join(library, "site-packages")))
      if (/\.(?:pth|egg-link)$|_finder\.py$/.test(file) && (await readFile(file, "utf8")).includes(top)) return true;
  return false;
}
