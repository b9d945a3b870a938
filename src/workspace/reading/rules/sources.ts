import { posix } from "node:path";
import { locate } from "../../files/paths.ts";
import type { Target } from "../../target.ts";
import { kindAt } from "../drafts.ts";
import { entriesOf } from "../listing.ts";
import { isReadable, RULE_FILE, type Visibility } from "../visibility.ts";
import type { Fields } from "./front-matter.ts";
import { alwaysScope, claudeScope, clineScope, copilotScope, cursorScope, type Scope } from "./scopes.ts";

/** A file or a folder in which an agent looks for rules. */
interface Convention {
  name: string;
  scopeOf(fields: Fields): Scope;
  /** Whether it counts in subfolders too. */
  nests?: boolean;
  /** Whose way of reading `@path` holds. */
  imports?: "claude" | "cursor";
  /** Where its rules get their room before all others. */
  leads?: "root" | "anywhere";
}

export interface RuleSource extends Convention {
  /** The folder whose files its rules are for. Empty for the target, and such as `../..` for a folder above it. */
  base: string;
  /** The top folder of the project that it was written for: the target, or for one above it the repository's root. */
  root: string;
  path: string;
  isFolder: boolean;
}

const VISITED_FOLDERS = 100;

const CONVENTIONS: Convention[] = [
  { name: "AGENTS.md", scopeOf: alwaysScope, nests: true, imports: "claude", leads: "anywhere" },
  { name: "CLAUDE.md", scopeOf: alwaysScope, nests: true, imports: "claude", leads: "root" },
  { name: ".claude/CLAUDE.md", scopeOf: alwaysScope, nests: true, imports: "claude" },
  { name: ".claude/rules", scopeOf: claudeScope, nests: true, imports: "claude" },
  { name: "CLAUDE.local.md", scopeOf: alwaysScope, nests: true, imports: "claude" },
  { name: ".clinerules", scopeOf: clineScope, leads: "root" },
  { name: ".cline/rules", scopeOf: clineScope },
  { name: ".cursorrules", scopeOf: alwaysScope },
  { name: ".cursor/rules", scopeOf: cursorScope, nests: true, imports: "cursor" },
  { name: ".github/copilot-instructions.md", scopeOf: alwaysScope, leads: "root" },
  { name: ".github/instructions", scopeOf: copilotScope },
];

/** The sources that exist in these folders. It reads no file. */
export async function sourcesAt(target: Target, bases: string[]): Promise<RuleSource[]> {
  const sources = bases.flatMap((base) =>
    CONVENTIONS.filter(({ nests }) => nests || !base).map(async (convention) => {
      const path = posix.join(base, convention.name);
      const kind = await kindAt(target, path);
      return kind === "absent" ? [] : [{ ...convention, base, root: "", path, isFolder: kind === "folder" }];
    }),
  );
  return (await Promise.all(sources)).flat();
}

/** The rule files of a source, by name, with those in linked folders last. */
export async function filesAt(visibility: Visibility, source: RuleSource): Promise<string[]> {
  if (!source.isFolder) return [source.path];
  const [own, linked]: [string[], string[]] = [[], []];
  const visited = new Set<string>();
  const waiting = [{ folder: source.path, files: own }];
  for (const { folder, files } of waiting) {
    const location = await locate(visibility.target.root, folder).catch(() => undefined);
    if (!location) continue;
    // A link can lead in a circle, or to a huge tree.
    if (files === linked && (visited.has(location.real) || visited.size >= VISITED_FOLDERS)) continue;
    visited.add(location.real);
    for (const { path, isFolder, isLink } of await entriesOf(visibility, folder, isReadable)) {
      if (isFolder) waiting.push({ folder: path, files: isLink ? linked : files });
      else if (RULE_FILE.test(path)) files.push(path);
    }
  }
  return [...own.sort(), ...linked.sort()];
}
