import { withEndings } from "../../text/lines.ts";
import { foldersAbove, locate } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { kindAt } from "./drafts.ts";
import { filesUnder } from "./listing.ts";
import { visibleText } from "./tools.ts";
import { isReadable, RULE_FILE, type Visibility, visibilityOf } from "./visibility.ts";

interface Rule {
  path: string;
  text: string;
}

const FILE_CHARACTERS = 24_000;
const ALL_CHARACTERS = 48_000;
const FILES_IN_FOLDER = 50;

const AT_ROOT = ["AGENTS.md", "CLAUDE.md", ".clinerules", ".github/copilot-instructions.md"];

/**
 * The project's instructions for agents: the root's, then those on the way to `paths`, within `most` characters.
 * A rules file that is hidden from the model is left out.
 */
export async function projectRules(target: Target, most = ALL_CHARACTERS, paths: string[] = []): Promise<Rule[]> {
  const nested = [...new Set(paths.flatMap(foldersAbove))].sort().map((folder) => `${folder}/AGENTS.md`);
  const rules: Rule[] = [];
  let visibility: Visibility | undefined;
  const places = [...AT_ROOT, ...nested].map(async (place) => ({ place, kind: await kindAt(target, place) }));
  for (const { place, kind } of await Promise.all(places)) {
    if (kind === "absent") continue;
    visibility ??= await visibilityOf(target);
    for (const path of kind === "folder" ? await rulesInFolder(visibility, place) : [place]) {
      const text = withEndings((await visibleText(visibility, path)) ?? "", "\n");
      // One file is often a link to another, or its copy.
      if (text.trim() && !rules.some((rule) => rule.text === text)) rules.push({ path, text });
    }
  }
  return fitted(rules, Math.min(most, ALL_CHARACTERS));
}

async function rulesInFolder(visibility: Visibility, folder: string): Promise<string[]> {
  if (!(await locate(visibility.target.root, folder).catch(() => undefined))) return [];
  const files = await filesUnder(visibility, folder, isReadable);
  return files
    .filter((path) => RULE_FILE.test(path))
    .sort()
    .slice(0, FILES_IN_FOLDER);
}

/** Each has an equal share, and what a short one leaves goes to the longer ones. */
function fitted(rules: Rule[], room: number): Rule[] {
  for (const [index, rule] of rules.toSorted((one, other) => one.text.length - other.text.length).entries()) {
    const share = Math.floor(room / (rules.length - index));
    if (rule.text.length > Math.min(share, FILE_CHARACTERS)) {
      const note = `\n[Cut. The rest is in ${rule.path}.]`;
      const kept = Math.min(share - note.length, FILE_CHARACTERS);
      rule.text = kept > 0 ? rule.text.slice(0, kept).toWellFormed() + note : "";
    }
    room -= rule.text.length;
  }
  return rules.filter(({ text }) => text);
}
