import { join } from "node:path";
import ignore from "ignore";
import { foldersAbove, isGitName, isPlainName, type Location, parentOf, within } from "../files/paths.ts";
import { inertGitIn } from "../git/process.ts";
import { trackedDespiteRules } from "../git/queries.ts";
import { gitFolderOf, mayTrackIgnoreFile } from "../git/repository.ts";
import type { Target } from "../target.ts";
import { FOLDS_CASE, type Rules, rulesIn, type Surroundings, surroundingsOf } from "./ignore-rules.ts";

/** `opened` is ignored but named in `readable`. A `passage` is an ignored folder on the way to something opened. */
export type Verdict = "visible" | "opened" | "passage" | "ignored" | "secret" | "forbidden";

/** The one judge of what the model may see. Listing, searching, reading and the contract's files all ask it. */
export interface Visibility extends Surroundings {
  target: Target;
  verdictOf(path: string, isFolder?: boolean): Promise<Verdict>;
  /** For a link, both its own path and its destination are judged, and the stricter verdict holds. */
  verdictAt(location: Location, isFolder?: boolean): Promise<Verdict>;
  /** The files that git tracks although an ignore rule matches them. Some may still be hidden from the model. */
  trackedAnyway(): Promise<string[]>;
}

interface Folder {
  verdict: Verdict;
  rules: Rules;
  gitFolders: string[];
}

const STRICTNESS: Verdict[] = ["visible", "opened", "passage", "ignored", "secret", "forbidden"];

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Rules are written for the model. The settings, programs and on-demand prompts that lie beside them are not. */
export const RULE_FILE = anyOf(
  /(^|\/)(AGENTS|CLAUDE|CLAUDE\.local)\.md$/,
  /(^|\/)\.claude\/rules\/.*\.md$/,
  /^\.clinerules(\/(?!(hooks|workflows|skills)\/).*\.(md|markdown|txt))?$/,
  /^\.cline\/rules\/.*\.(md|markdown|txt)$/,
  /^\.cursorrules$|(^|\/)\.cursor\/rules\/.*\.mdc$/,
  /^\.github\/(copilot-instructions|instructions\/.*\.instructions)\.md$/,
);
const RULE_FOLDER = anyOf(
  /(^|\/)\.(claude|cursor)($|\/rules($|\/))/,
  /^\.clinerules($|\/(?!(hooks|workflows|skills)($|\/)))/,
  /^\.cline($|\/rules($|\/))/,
  /^\.github($|\/instructions($|\/))/,
);

const SECRET_FOLDER = /^\.(ssh|aws|gnupg|azure|kube|secrets)$/i;
const TEMPLATE = /[._-](example|sample|template|tmpl|tpl|dist|schema|d\.ts)(\.|$)/i;
const KEY_STORE = /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn)$/i;

const SECRET_FILES = [
  /^\.env([._-].*|rc(\..*)?)?$|\.env$|^\.(flaskenv|dev\.vars(\..*)?)$/i,
  /\.(tfvars|tfvars\.json|tfstate)$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?$/i,
  /^([._]netrc|\.(npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault-token)|kubeconfig)$/i,
  /^\.?(secrets?|credentials)((\.\w+)?\.(json|ya?ml|toml|ini|txt|xml|csv|properties))?$/i,
  /^(client[_-]secret|service[_-]?account).*\.json$/i,
];

/** Each ignore file is read once, so make a new one for each operation. `byGit` judges as git alone would. */
export async function visibilityOf(target: Target, byGit = false): Promise<Visibility> {
  const surroundings = await surroundingsOf(target);
  const prefix = surroundings.prefix ?? "";
  const [opened, dependencies] = [openerOf(readablePatterns(target)), openerOf(target.dependencies ?? [])];
  const folders = new Map<string, Promise<Folder>>();
  let tracked: Promise<{ files: string[]; ways: Set<string> }> | undefined;

  /** Git is asked once, and only when an ignore rule is in play. If it cannot tell, the rules stand. */
  function askGit() {
    tracked ??= (
      surroundings.prefix === undefined ? Promise.resolve([]) : inertGitIn(target.root).then(trackedDespiteRules)
    )
      .catch((): string[] => [])
      .then((files) => ({ files, ways: new Set(files.map(folded).flatMap((file) => [...foldersAbove(file), file])) }));
    return tracked;
  }

  async function trackedAnyway(): Promise<string[]> {
    const hasRules = (await folderAt("")).rules.hasGit || (await mayTrackIgnoreFile(target.root));
    return hasRules ? (await askGit()).files : [];
  }

  async function enter(path: string): Promise<Folder> {
    const parent: Folder = path
      ? await folderAt(parentOf(path))
      : { verdict: "visible", rules: surroundings.rules, gitFolders: [] };
    const verdict = path ? await judge(parent, path, true) : "visible";
    if (verdict !== "visible") return { ...parent, verdict };
    const [rules, gitFolder] = await Promise.all([
      rulesIn(target, path, prefix, parent.rules),
      gitFolderOf(join(target.root, path)),
    ]);
    return { verdict, rules, gitFolders: gitFolder ? [...parent.gitFolders, gitFolder] : parent.gitFolders };
  }

  function folderAt(path: string): Promise<Folder> {
    const folder = folders.get(path) ?? enter(path);
    folders.set(path, folder);
    return folder;
  }

  async function judge({ verdict, rules, gitFolders }: Folder, path: string, isFolder: boolean): Promise<Verdict> {
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (verdict === "forbidden" || isGitName(name) || !isPlainName(name)) return "forbidden";
    if (isFolder && gitFolders.includes(join(target.root, path))) return "forbidden";
    if (verdict === "secret" || isSecret(path, isFolder)) return "secret";
    if (verdict === "ignored") return "ignored";
    const subject = isFolder ? `${path}/` : path;
    if (verdict === "visible" && (byGit || !rules.cline.ignores(subject))) {
      if (!rules.git.ignores(prefix + subject)) return "visible";
      if (!byGit && (isFolder ? RULE_FOLDER : RULE_FILE).test(path)) return "visible";
      if ((await askGit()).ways.has(folded(path))) return "visible";
    }
    const own = opened(path, isFolder);
    return own === "opened" || rules.cline.ignores(subject)
      ? (own ?? "ignored")
      : (dependencies(path, isFolder) ?? own ?? "ignored");
  }

  async function verdictOf(path: string, isFolder = false): Promise<Verdict> {
    const from = target.movedFrom?.get(path);
    const ofSource = from === undefined ? "visible" : await judge(await folderAt(parentOf(from)), from, false);
    return path && isVisible(ofSource) ? judge(await folderAt(parentOf(path)), path, isFolder) : ofSource;
  }

  async function verdictAt({ real, spelled }: Location, isFolder = false): Promise<Verdict> {
    const verdicts = [await verdictOf(real, isFolder), await verdictOf(spelled, isFolder)];
    return STRICTNESS.findLast((verdict) => verdicts.includes(verdict)) ?? "forbidden";
  }

  return { ...surroundings, target, verdictOf, verdictAt, trackedAnyway };
}

const readablePatterns = ({ readable }: Target) =>
  readable.map((pattern) => pattern.trim().replaceAll("\\", "/").replace(/^\.\//, "/"));

/** What these patterns make of an ignored path, if anything. */
function openerOf(patterns: string[]): (path: string, isFolder: boolean) => "opened" | "passage" | undefined {
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  const passages = patterns.flatMap(passagesTo);
  return (path, isFolder) => {
    if (matcher.ignores(isFolder ? `${path}/` : path)) return "opened";
    return isFolder && passages.some((leadsThrough) => leadsThrough(path)) ? "passage" : undefined;
  };
}

/** Whether the developer has opened a path to reading. The path starts from `top`, a folder at or above the target. */
export function openedBy(target: Target, top: string): (path: string) => boolean {
  const readable = ignore({ allowRelativePaths: true }).add(readablePatterns(target));
  const prefix = top === target.root ? "" : `${within(top, target.root)}/`;
  return (path) => path.startsWith(prefix) && path !== prefix && readable.ignores(path.slice(prefix.length));
}

const folded = (path: string) => (FOLDS_CASE ? path.toLowerCase() : path);

export const isVisible = (verdict: Verdict) => verdict === "visible";

export function isReadable(verdict: Verdict): boolean {
  return verdict === "visible" || verdict === "opened" || verdict === "passage";
}

/** The end of a sentence about a path that the model may not read. */
export function whyHidden(verdict: Verdict): string | undefined {
  if (isReadable(verdict)) return undefined;
  return verdict === "secret" ? "may hold secrets" : "is ignored by git or .clineignore";
}

/** For a file that may lie outside the project, where only its path can tell. */
export const hasSecretName = (path: string) =>
  isSecret(path, false) || foldersAbove(path).some((folder) => isSecret(folder, true));

/** Whether a path is a usual home of keys or passwords. Templates and source code that merely sound so are not. */
export function isSecret(path: string, isFolder: boolean): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/(~|\.(bak|backup|old|orig|swp))$/i, "");
  if (isFolder) return SECRET_FOLDER.test(name);
  if (KEY_STORE.test(name) || /(^|\/)\.docker\/config\.json$/i.test(path)) return true;
  return SECRET_FILES.some((pattern) => pattern.test(name)) && !isTemplate(name);
}

export const isTemplate = (name: string) => TEMPLATE.test(name);

/** For `node_modules/zod/lib`, tests for `node_modules` and `node_modules/zod` themselves. */
function passagesTo(pattern: string): ((folder: string) => boolean)[] {
  const names = pattern.startsWith("!") ? [] : pattern.split("/").filter(Boolean);
  return names.slice(1).flatMap((_, index) => {
    const way = names.slice(0, index + 1);
    if (way.join("/") === "**") return [];
    const matcher = ignore({ allowRelativePaths: true }).add(`/${way.join("/")}/`);
    return (folder: string) =>
      (way.includes("**") || folder.split("/").length === way.length) && matcher.ignores(`${folder}/`);
  });
}

export async function readableAmong<T extends { path: string }>(target: Target, items: T[]): Promise<T[]> {
  const visibility = items.length > 0 && (await visibilityOf(target));
  const verdicts = visibility ? await Promise.all(items.map(({ path }) => visibility.verdictOf(path))) : [];
  return items.filter((_, at) => isReadable(verdicts[at] ?? "forbidden"));
}
