import { readdir, readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import {
  type AgentTool,
  createDefaultTools,
  createUserInstructionConfigService,
  parseSkillConfigFromMarkdown,
  type SkillConfig,
} from "@cline/sdk";
import { messageOf } from "../../errors.ts";
import { FaultError } from "../agent.ts";

/** Cline's `skills` tool for these directories, and the descriptions that it does not show the model itself. */
export async function loadSkills(directories: string[]): Promise<{ tool: AgentTool; prompt: string } | undefined> {
  if (directories.length === 0) return undefined;
  const files = [...new Set((await Promise.all(directories.map(skillFiles))).flat())];
  const skills = (await Promise.all(files.map(parseSkill))).filter((skill) => !skill.disabled);
  const names = skills.map(({ name }) => name.toLowerCase());
  const twin = names.find((name, index) => names.indexOf(name) !== index);
  if (twin) throw badSetting(`Two skills are named "${twin}"`, "Rename or remove one");
  if (skills.length === 0) return undefined;

  const none = { directories: [] };
  const service = createUserInstructionConfigService({
    skills: { directories: files.map(dirname) },
    rules: none,
    workflows: none,
  });
  await service.start();
  const executor = service.createSkillsExecutor?.(names);
  // What was read stays; only the file watchers end.
  service.stop();
  const tool = createDefaultTools({ executors: { skills: executor } }).find(({ name }) => name === "skills");
  if (!tool) throw new Error("Cline did not provide its skills tool.");
  const list = skills.map(({ name, description }) => (description ? `- ${name}: ${description}` : `- ${name}`));
  return {
    tool,
    prompt: ["Skills. When one fits the work, load it first with the `skills` tool.", ...list].join("\n"),
  };
}

/** Cline skips a bad directory or file in silence, so each is checked here first. */
async function skillFiles(directory: string): Promise<string[]> {
  const entries = await readdir(directory).catch((error) => {
    const why = error.code === "ENOENT" ? "does not exist" : `cannot be read (${error.code})`;
    throw badSetting(`The skill directory ${directory} ${why}`, "Correct or remove it");
  });
  if (entries.includes("SKILL.md")) return [join(directory, "SKILL.md")];
  const files: string[] = [];
  for (const entry of entries.sort()) {
    const inner = await readdir(join(directory, entry)).catch((): string[] => []);
    if (inner.includes("SKILL.md")) files.push(join(directory, entry, "SKILL.md"));
  }
  if (files.length > 0) return files;
  throw badSetting(`There is no SKILL.md in ${directory} or directly below it`, "Correct or remove it");
}

async function parseSkill(file: string): Promise<SkillConfig> {
  try {
    return parseSkillConfigFromMarkdown(await readFile(file, "utf8"), basename(dirname(file)));
  } catch (error) {
    throw badSetting(
      `${file} is not a valid skill (${messageOf(error).split("\n")[0]})`,
      "Mend the file, or remove it",
    );
  }
}

function badSetting(cause: string, action: string): FaultError {
  return new FaultError("settings", `${cause}. ${action} in taskContract.skills.`);
}
