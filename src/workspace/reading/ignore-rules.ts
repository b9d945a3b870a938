import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { viewText } from "../files/encoding.ts";
import { explained, ifAbsent } from "../files/faults.ts";
import { foldersAbove, within } from "../files/paths.ts";
import { assertWithinLimit } from "../files/snapshot.ts";
import { gitConfig, lineOf } from "../git/process.ts";
import { gitFolderOf, sharedFileOf, workTreeOf } from "../git/repository.ts";
import type { Target } from "../target.ts";

export const FOLDS_CASE = process.platform === "darwin" || process.platform === "win32";

/** The ignore rules in force in one folder. Git's see paths from the top of the work tree, Cline's from the target. */
export interface Rules {
  git: Ignore;
  cline: Ignore;
  hasGit: boolean;
}

export interface Surroundings {
  /** Git's rules from outside the target: global excludes, and the folders above it. */
  rules: Rules;
  /** From the top of the work tree to the target, ending in a slash unless empty. Undefined outside a repository. */
  prefix: string | undefined;
  globalExcludes: string;
}

export async function surroundingsOf(target: Target): Promise<Surroundings> {
  const { root } = target;
  const [workTree, configured] = await Promise.all([
    workTreeOf(root),
    gitConfig(root, "--path", "--get", "core.excludesFile").then(lineOf, () => undefined),
  ]);
  const standard = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const globalExcludes = resolve(workTree ?? root, configured ?? standard);
  const none = ignore({ allowRelativePaths: true });
  const global = extended(none, "", await patternsIn(target, globalExcludes), FOLDS_CASE);
  const rulesOf = (git: Ignore) => ({ git, cline: none, hasGit: git !== none });
  const alone = { rules: rulesOf(global), prefix: undefined, globalExcludes };
  if (!workTree) return alone;

  const inner = within(workTree, root);
  if (!inner) return { ...alone, prefix: "" };
  let git = global;
  for (const folder of ["", ...foldersAbove(inner)]) {
    git = extended(git, folder, await gitPatternsOf(target, join(workTree, folder)), FOLDS_CASE);
  }
  // If an outer repository ignores this whole folder, as a dotfiles repository does, do not apply its rules.
  return git.ignores(`${inner}/`) ? alone : { rules: rulesOf(git), prefix: `${inner}/`, globalExcludes };
}

/** The rules inside `folder`, given those of its parent. */
export async function rulesIn(target: Target, folder: string, prefix: string, parent: Rules): Promise<Rules> {
  const absolute = join(target.root, folder);
  const [git, cline] = await Promise.all([gitPatternsOf(target, absolute), clinePatternsOf(target, absolute)]);
  return {
    git: extended(parent.git, prefix + folder, git, FOLDS_CASE),
    cline: extended(parent.cline, folder, cline, true),
    hasGit: parent.hasGit || git.length > 0,
  };
}

/** The rules of `.clineignore` alone inside `folder`, given those of its parent. */
export async function clineRulesIn(target: Target, folder: string, parent = ignore({ allowRelativePaths: true })) {
  return extended(parent, folder, await clinePatternsOf(target, join(target.root, folder)), true);
}

async function gitPatternsOf(target: Target, folder: string): Promise<string[]> {
  const [gitFolder, own] = await Promise.all([gitFolderOf(folder), patternsIn(target, join(folder, ".gitignore"))]);
  return gitFolder ? [...(await patternsIn(target, await sharedFileOf(gitFolder, "info/exclude"))), ...own] : own;
}

async function clinePatternsOf(target: Target, folder: string): Promise<string[]> {
  const lines = await patternsIn(target, join(folder, ".clineignore"));
  const expanded = lines.map((line) => {
    const included = /^!include\s+(.+)/.exec(line.trim())?.[1];
    return included ? patternsIn(target, resolve(folder, included)) : [line.trimStart()];
  });
  return (await Promise.all(expanded)).flat();
}

/** A list that exists but cannot be read is an error, since going on without it would show what it hides. */
async function patternsIn(target: Target, file: string): Promise<string[]> {
  const name = within(target.root, file) ?? file;
  try {
    const stats = await stat(file).catch(ifAbsent);
    if (!stats?.isFile()) return [];
    assertWithinLimit(name, stats.size);
    const bytes = await readFile(file);
    // Windows PowerShell redirects into UTF-16. Anything else is UTF-8 to git, whatever the editor's default is.
    const text = bytes.includes(0) ? await viewText(target, name, bytes) : new TextDecoder().decode(bytes);
    return text.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith("#"));
  } catch (error) {
    throw explained(error, name, "read");
  }
}

/** In one list the last match wins, which is how a deeper file overrides a higher one. */
function extended(parent: Ignore, folder: string, patterns: string[], ignorecase: boolean): Ignore {
  if (patterns.length === 0) return parent;
  const base = folder.replace(/\/$/, "").replace(/[\\*?[\]]/g, "\\$&");
  const rebased = patterns.map((line) => {
    if (!base) return line;
    const negation = line.startsWith("!") ? "!" : "";
    const pattern = line.slice(negation.length);
    if (/^\/?\s*$/.test(pattern)) return "";
    const anchored = pattern.trimEnd().slice(0, -1).includes("/");
    return `${negation}/${base}/${anchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
  });
  return ignore({ ignorecase, allowRelativePaths: true }).add(parent).add(rebased);
}
