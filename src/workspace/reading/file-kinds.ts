import { posix } from "node:path";
import { isTestPath } from "../../text/tests.ts";

/** Folders that hold nothing but installed packages or caches, wherever they are. */
export const PACKAGE_FOLDERS = [
  ...["node_modules", "bower_components", "site-packages", "dist-packages", "__pypackages__", "__pycache__"],
  ...[".venv", ".tox", ".nox", ".pixi", ".yarn", ".pnpm-store"],
];

/** A file that marks the folder before it as a virtualenv, a conda environment, or Go's or Composer's packages. */
const ENVIRONMENT_MARK =
  /^(.+)\/(?:pyvenv\.cfg|conda-meta\/history)$|^((?:.+\/)?vendor)\/(?:modules\.txt|autoload\.php)$/;

export const MADE_BY_TOOLS =
  /(?:^|\/)(?:[\w.-]+[.-]lock(?:\.\w+)?|go\.sum|LICEN[CS]E.*|CHANGE(?:LOG.*|S(?:\.(?:md|rst|txt))?))$|\.(?:min\.\w+|map|svg|snap)$/i;

const DOCUMENT_OR_EXAMPLE = /\.(?:md|markdown|rst|txt|d\.ts)$|(?:^|[/._-])(?:examples?|docs?|bench\w*)[/._-]/i;

/** Whether a file is a document, a test or an example, and so not the code itself. */
export const isAboutCode = (path: string) => DOCUMENT_OR_EXAMPLE.test(path) || isTestPath(path);

export const SOURCE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|rb|php|cs|swift|[ch](?:pp)?|cc|exs?|lua|dart|sh|vue|svelte|html|css|sql)$/;

/** A test of whether a file belongs to an installed environment. `paths` are the project's files. */
export function installedAmong(paths: string[]): (path: string) => boolean {
  const folders = paths.flatMap((path) => ENVIRONMENT_MARK.exec(path)?.slice(1).find(Boolean) ?? []);
  return (path) =>
    path.split("/").some((name) => PACKAGE_FOLDERS.includes(name)) ||
    folders.some((folder) => path.startsWith(`${folder}/`));
}

/** The test file that is named after a source file. Of several, the one that shares most of its folders. */
export function testOf(source: string, paths: string[]): string | undefined {
  if (!SOURCE.test(source)) return undefined;
  const { name, dir } = posix.parse(source);
  const names = [`test_${name}`, ...["_test", "_spec", ".test", ".spec", "Test", "Tests"].map((end) => name + end)];
  const isTest = (path: string) => [name, ...names].includes(posix.parse(path).name) && isTestPath(path);
  const folders = dir.split("/");
  const shared = (path: string) => path.split("/").filter((folder) => folders.includes(folder)).length;
  return paths
    .filter((path) => path.includes(name) && path !== source && SOURCE.test(path) && isTest(path))
    .sort((one, other) => shared(other) - shared(one) || one.length - other.length)[0];
}
