import { dirname } from "node:path";
import { isSecretVariable } from "../../../text/keys/values.ts";
import { within } from "../../files/paths.ts";
import { blobsAt, heldOnDisk } from "../../git/blobs.ts";
import { inertGitIn, succeeded } from "../../git/process.ts";
import { workTreeOf } from "../../git/repository.ts";
import { sendable } from "../../reading/door.ts";
import { clineRulesIn } from "../../reading/ignore-rules.ts";
import { openedBy } from "../../reading/visibility.ts";
import type { Target } from "../../target.ts";
import type { Setting } from "../layout.ts";
import { childOf } from "../paths.ts";
import { type Folder, has, INSTALLED, isSecretFile } from "../walk.ts";

// What the sandbox keeps from a command until the developer lets the project's checks have their secrets.

/** For each absolute path that is withheld: what the last commit has there, or null if it is left out. */
export type Withheld = Map<string, Uint8Array | null>;

export const secretFilesIn = (folders: Folder[]) =>
  folders.flatMap((folder) =>
    folder.entries.filter((entry) => isSecretFile(folder, entry)).map(({ name }) => childOf(folder.path, name)),
  );

/** A command could read a committed file from git's history anyway, so such a file is there as it was committed. */
export async function withheldSecrets(files: string[]): Promise<Withheld> {
  const withheld: Withheld = new Map(files.map((file) => [file, null]));
  const trees = await Promise.all(files.map((file) => workTreeOf(dirname(file))));
  for (const [tree, own] of Map.groupBy(files, (_, at) => trees[at])) {
    // Where git cannot tell, as before the first commit, they are all left out.
    if (tree) await asCommitted(tree, own, withheld).catch(() => {});
  }
  return withheld;
}

async function asCommitted(tree: string, files: string[], withheld: Withheld): Promise<void> {
  const git = await inertGitIn(tree);
  const paths = new Map(files.map((file) => [within(tree, file) ?? "", file]));
  const blobs = await blobsAt(git, "HEAD", [...paths.keys()]);
  const unchanged = await heldOnDisk(git, tree, blobs);
  for (const [path, { isLink }] of blobs) {
    const file = paths.get(path) ?? "";
    if (unchanged.has(path)) withheld.delete(file);
    else if (!isLink) withheld.set(file, succeeded(await git(["cat-file", "--filters", `HEAD:./${path}`])).stdout);
  }
}

/** The files and folders that `.clineignore` names, apart from installed dependencies and what the developer has opened. */
export async function clineIgnored({ target, top }: Setting, folders: Folder[]): Promise<string[]> {
  if (!folders.some((folder) => has(folder, ".clineignore"))) return [];
  const isOpened = openedBy(target, top);
  const rulesOf = new Map<string, Awaited<ReturnType<typeof clineRulesIn>> | undefined>([[dirname(top), undefined]]);
  const ignored: string[] = [];
  for (const folder of folders) {
    if (folder.zone === "installed" || !rulesOf.has(dirname(folder.path))) continue;
    const [path, outer] = [within(top, folder.path) ?? "", rulesOf.get(dirname(folder.path))];
    if (path && outer?.ignores(`${path}/`) && !isOpened(`${path}/`)) {
      ignored.push(folder.path);
      continue;
    }
    const rules = has(folder, ".clineignore") ? await clineRulesIn({ ...target, root: top }, path, outer) : outer;
    rulesOf.set(folder.path, rules);
    for (const { name, kind } of rules ? folder.entries : []) {
      const own = path ? `${path}/${name}` : name;
      if (kind !== "folder" && name !== ".git" && !INSTALLED.test(name) && rules?.ignores(own) && !isOpened(own))
        ignored.push(childOf(folder.path, name));
    }
  }
  return ignored;
}

export const secretVariablesIn = (env: NodeJS.ProcessEnv) =>
  Object.entries(env).flatMap(([name, value = ""]) =>
    isSecretVariable(name, value) || name.startsWith("GIT_CONFIG_") ? name : [],
  );

const MAVEN_LOGINS = /<(servers|proxies)>.*?<\/\1>|<([\w.-]*(?:password|token|secret|key)[\w.-]*)>.*?<\/\2>/gis;
const SECRET_WORD = "keys?|tokens?|secrets?|pass|passwd|password|passphrase|credentials?|auth(?:ident)?|extraheader";
const SECRET_LINE = new RegExp(`^[ \\t]*[\\w./:@-]{0,300}(?:${SECRET_WORD})[ \\t]*[=:].*$`, "gim");

/** The text of a tool's settings file, such as git's or Maven's, which builds need and which can also hold logins. */
export const withoutLogins = (target: Target, text: string) =>
  sendable(target, text.replace(MAVEN_LOGINS, "").replace(SECRET_LINE, ""));
