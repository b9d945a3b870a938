import { posix } from "node:path";
import { firstChars } from "../../text/cutting.ts";
import { foldersAbove } from "../files/paths.ts";
import { topOf } from "../git/repository.ts";
import type { Target } from "../target.ts";
import { aboveOf, isOutside } from "./rules/above.ts";
import { matcherOf } from "./rules/globs.ts";
import { importsOf } from "./rules/imports.ts";
import { type ReadRule, type RuleFile, ruleReader } from "./rules/reader.ts";
import { filesAt, type RuleSource, sourcesAt } from "./rules/sources.ts";
import { visibilityOf } from "./visibility.ts";

export interface Rule {
  path: string;
  text: string;
  /** Whether it is sent only because of the step's paths. */
  isScoped: boolean;
}

interface Found {
  file: RuleFile;
  source: RuleSource;
  isScoped: boolean;
  isOffered: boolean;
}

const FILE_CHARACTERS = 24_000;
const ALL_CHARACTERS = 48_000;
const TITLE_CHARACTERS = 200;

/**
 * The project's instructions for agents: those that always apply, then those for `paths`, within `most` characters.
 * They count up to the repository's root, the outermost first. A rules file that is hidden from the model is left out.
 */
export async function projectRules(target: Target, most = ALL_CHARACTERS, paths: string[] = []): Promise<Rule[]> {
  const inside = paths.map((path) => posix.normalize(path)).filter((path) => !/^(\/|\.\.(\/|$))/.test(path));
  const sources = await sourcesAt(target, [...new Set(["", ...inside.flatMap(foldersAbove)])].sort());
  if (!sources.length && (await topOf(target.root)) === target.root) return [];
  const visibility = await visibilityOf(target);
  const above = await aboveOf(visibility);
  const read = ruleReader(visibility, above);
  const found: Found[] = [];
  for (const { source, files } of above?.sources ?? []) {
    const fromTop = inside.map((path) => visibility.prefix + path);
    const base = posix.join(`/${visibility.prefix}`, source.base).slice(1);
    found.push(...(await applying(read, source, files, subjectsIn(base, fromTop))));
  }
  for (const source of sources)
    found.push(...(await applying(read, source, await filesAt(visibility, source), subjectsIn(source.base, inside))));

  // By text, since one file is often a link to another, or its copy.
  const byText = new Map<string, Rule>();
  const leadingTexts = new Set<string>();
  for (const { file, source, isScoped, isOffered } of found.sort((a, b) => Number(a.isScoped) - Number(b.isScoped))) {
    if (source.leads === "anywhere" || (source.leads && source.base === source.root)) leadingTexts.add(file.text);
    for (const { path, text } of isOffered ? [offerOf(file)] : [file, ...(await importsOf(read, file, source))]) {
      if (text.trim() && !byText.has(text)) byText.set(text, { path, text, isScoped });
    }
  }
  const rules = [...byText.values()];
  const { first = [], rest = [] } = Object.groupBy(rules, ({ text }) => (leadingTexts.has(text) ? "first" : "rest"));
  cutToFit(rest, cutToFit(first, Math.min(most, ALL_CHARACTERS)));
  return rules.filter(({ text }) => text);
}

/** What globs are tried on. In a subfolder, some write their globs from there and some from the project's root. */
function subjectsIn(base: string, paths: string[]): string[] {
  const prefix = base && `${base}/`;
  return paths.filter((path) => path.startsWith(prefix)).flatMap((path) => [path, path.slice(prefix.length)]);
}

async function applying(read: ReadRule, source: RuleSource, files: string[], subjects: string[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const path of files) {
    const file = await read(path);
    if (!file?.text.trim()) continue;
    const scope = source.scopeOf(file.fields);
    const hasGlobs = Array.isArray(scope);
    if (scope === "never" || (hasGlobs && !subjects.some(matcherOf(scope)))) continue;
    found.push({
      file,
      source,
      isScoped: hasGlobs || (source.base !== "" && !isOutside(source.base)),
      isOffered: scope === "offered",
    });
  }
  return found;
}

function offerOf({ path, real, text, fields }: RuleFile) {
  // The model's tools cannot open it.
  if (isOutside(real)) return { path, text: `[This rule is only for: ${fields.get("description")}]\n${text}` };
  const [title = ""] = text.trim().split("\n", 1);
  const note = `[This rule is for some tasks only. If it bears on yours, read ${path}.]`;
  return { path, text: `${firstChars(title, TITLE_CHARACTERS)}\n${note}` };
}

/** Each has an equal share, and what a short one leaves goes to the longer ones. Returns the room that is left. */
function cutToFit(rules: Rule[], room: number): number {
  for (const [index, rule] of rules.toSorted((one, other) => one.text.length - other.text.length).entries()) {
    const share = Math.floor(room / (rules.length - index));
    if (rule.text.length > Math.min(share, FILE_CHARACTERS)) {
      const note = isOutside(rule.path) ? "\n[Cut.]" : `\n[Cut. The rest is in ${rule.path}.]`;
      const kept = Math.min(share - note.length, FILE_CHARACTERS);
      rule.text = kept > 0 ? firstChars(rule.text, kept) + note : "";
    }
    room -= rule.text.length;
  }
  return room;
}
