import { stat } from "node:fs/promises";
import { join } from "node:path";
import { withEndings } from "../../text/lines.ts";
import { locate } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { filesUnder } from "./listing.ts";
import { visibleText } from "./tools.ts";
import { isReadable, type Visibility, visibilityOf } from "./visibility.ts";

const FILE_CHARACTERS = 24_000;
const ALL_CHARACTERS = 48_000;
const RULE_FILES = 50;

/** Cline keeps programs and on-demand prompts beside its rules. */
const NOT_RULES = /^(hooks|workflows|skills)\//i;

/** The project's instructions for agents, as text. What the model may not read is not passed this way either. */
export async function projectRules(target: Target, most = ALL_CHARACTERS): Promise<{ path: string; text: string }[]> {
  const [agents, cline] = await Promise.all(
    ["AGENTS.md", ".clinerules"].map((name) => stat(join(target.root, name)).catch(() => undefined)),
  );
  if (!agents && !cline) return [];
  const visibility = await visibilityOf(target);
  const paths = ["AGENTS.md", ...(cline?.isDirectory() ? await rulesInFolder(visibility) : [".clinerules"])];

  const rules: { path: string; text: string }[] = [];
  let room = Math.min(most, ALL_CHARACTERS);
  for (const path of paths.slice(0, RULE_FILES)) {
    const text = withEndings(await visibleText(visibility, path), "\n");
    if (!text.trim() || rules.some((rule) => rule.text === text)) continue;
    const kept = text.slice(0, Math.min(room, FILE_CHARACTERS)).toWellFormed();
    room -= kept.length;
    rules.push({ path, text: kept.length < text.length ? `${kept}\n[Cut. The rest is in ${path}.]` : text });
  }
  return rules;
}

async function rulesInFolder(visibility: Visibility): Promise<string[]> {
  const folder = await locate(visibility.target.root, ".clinerules").catch(() => undefined);
  if (!folder) return [];
  return (await filesUnder(visibility, ".clinerules", isReadable))
    .filter((path) => /\.(md|markdown|txt)$/i.test(path) && !NOT_RULES.test(path.slice(".clinerules/".length)))
    .sort();
}
