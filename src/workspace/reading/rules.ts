import { posix } from "node:path";
import { firstChars } from "../../text/cutting.ts";
import type { Target } from "../target.ts";
import { matcherOf } from "./rules/globs.ts";
import { importsOf } from "./rules/imports.ts";
import { type ReadRule, type RuleFile, ruleReader } from "./rules/reader.ts";
import { filesAt, type RuleSource, sourcesFor } from "./rules/sources.ts";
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
 * A rules file that is hidden from the model is left out.
 */
export async function projectRules(target: Target, most = ALL_CHARACTERS, paths: string[] = []): Promise<Rule[]> {
  const inside = paths.map((path) => posix.normalize(path)).filter((path) => !/^(\/|\.\.(\/|$))/.test(path));
  const sources = await sourcesFor(target, inside);
  if (!sources.length) return [];
  const visibility = await visibilityOf(target);
  const read = ruleReader(visibility);
  const found: Found[] = [];
  for (const source of sources)
    found.push(...(await applying(read, source, await filesAt(visibility, source), inside)));

  // By text, since one file is often a link to another, or its copy.
  const byText = new Map<string, Rule>();
  const leadingTexts = new Set<string>();
  for (const { file, source, isScoped, isOffered } of found.sort((a, b) => Number(a.isScoped) - Number(b.isScoped))) {
    if (source.leads === "anywhere" || (source.leads && !source.base)) leadingTexts.add(file.text);
    for (const { path, text } of isOffered ? [offerOf(file)] : [file, ...(await importsOf(read, file, source))]) {
      if (text.trim() && !byText.has(text)) byText.set(text, { path, text, isScoped });
    }
  }
  const rules = [...byText.values()];
  const { first = [], rest = [] } = Object.groupBy(rules, ({ text }) => (leadingTexts.has(text) ? "first" : "rest"));
  cutToFit(rest, cutToFit(first, Math.min(most, ALL_CHARACTERS)));
  return rules.filter(({ text }) => text);
}

async function applying(read: ReadRule, source: RuleSource, files: string[], paths: string[]): Promise<Found[]> {
  const prefix = source.base && `${source.base}/`;
  // In a subfolder, some write their globs from there and some from the project's root.
  const subjects = paths.filter((path) => path.startsWith(prefix)).flatMap((path) => [path, path.slice(prefix.length)]);
  const found: Found[] = [];
  for (const path of files) {
    const file = await read(path);
    if (!file?.text.trim()) continue;
    const scope = source.scopeOf(file.fields);
    const hasGlobs = Array.isArray(scope);
    if (scope === "never" || (hasGlobs && !subjects.some(matcherOf(scope)))) continue;
    found.push({ file, source, isScoped: hasGlobs || source.base !== "", isOffered: scope === "offered" });
  }
  return found;
}

function offerOf({ path, text }: RuleFile) {
  const [title = ""] = text.trim().split("\n", 1);
  const note = `[This rule is for some tasks only. If it bears on yours, read ${path}.]`;
  return { path, text: `${firstChars(title, TITLE_CHARACTERS)}\n${note}` };
}

/** Each has an equal share, and what a short one leaves goes to the longer ones. Returns the room that is left. */
function cutToFit(rules: Rule[], room: number): number {
  for (const [index, rule] of rules.toSorted((one, other) => one.text.length - other.text.length).entries()) {
    const share = Math.floor(room / (rules.length - index));
    if (rule.text.length > Math.min(share, FILE_CHARACTERS)) {
      const note = `\n[Cut. The rest is in ${rule.path}.]`;
      const kept = Math.min(share - note.length, FILE_CHARACTERS);
      rule.text = kept > 0 ? firstChars(rule.text, kept) + note : "";
    }
    room -= rule.text.length;
  }
  return room;
}
