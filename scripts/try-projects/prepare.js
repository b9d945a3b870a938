import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { git } from "../../test/support/target.js";
import { fetchRelease } from "../eval/releases.js";
import { registries } from "./registries.js";
import { shell } from "./shell.js";
import { home, installTool } from "./tools.js";

/**
 * Sets a project up, unless the cache has it from the same data. Adds its `root`, and the paths that are `watched`:
 * the folder that holds the project and whatever is beside it, and the dependencies that lie elsewhere.
 */
export async function prepare(project) {
  const { name, releases, manifests, files, edits, ignored, tools = [], setUp, outside } = project;
  for (const tool of tools) await installTool(tool);
  const folder = join(home, "projects", name);
  const root = join(folder, name);
  const stamp = stampOf(project);
  const recipe = JSON.stringify({ releases, manifests, files, edits, ignored, setUp });
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== recipe) {
    console.error(`Setting up ${name}…`);
    rmSync(folder, { recursive: true, force: true });
    for (const release of releases) {
      const unpacked = await fetchRelease(release, registries[release.registry], join(home, "releases"));
      cpSync(unpacked, join(root, release.into ?? "."), { recursive: true });
    }
    // Go's downloads are read-only.
    await shell("chmod -R u+w .", folder);
    adapt(root, project);
    for (const command of setUp) await shell(command, root);
    commitAsWorking(root);
    writeFileSync(stamp, recipe);
  }
  await restore({ ...project, root });
  const elsewhere = outside ? (await shell(outside.command, root)).match(outside.paths) : [];
  if (!elsewhere) throw new Error(`\`${outside.command}\` names no dependency.`);
  return { ...project, root, watched: [folder, ...elsewhere] };
}

/** Goes back to the working project, whatever an earlier case left. Build folders stay warm. */
export async function restore({ root, install }) {
  git(root, "reset", "-q", "--hard", "working");
  git(root, "clean", "-fdq");
  if (install) await shell(install.restore, root);
}

const stampOf = ({ name }) => join(home, "projects", name, "prepared.json");

/** A rehearsal can damage dependencies in ways that an install does not mend, so such a project is set up afresh. */
export const markDamaged = (project) => rmSync(stampOf(project), { force: true });
export const isDamaged = (project) => !existsSync(stampOf(project));

export function plantBug({ root, bug }) {
  replace(root, bug);
  git(root, "commit", "-qam", "Plant a bug");
}

function adapt(root, { manifests = {}, files = {}, edits = [], ignored = [] }) {
  for (const [path, fields] of Object.entries(manifests)) {
    const file = join(root, path);
    const published = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
    writeFileSync(file, `${JSON.stringify({ ...published, ...fields }, null, 2)}\n`);
  }
  for (const [path, text] of Object.entries({ ...files, ".gitignore": `\n${ignored.join("\n")}\n` })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    appendFileSync(join(root, path), text);
  }
  for (const edit of edits) replace(root, edit);
}

function replace(root, { path, from, to }) {
  const parts = readFileSync(join(root, path), "utf8").split(from);
  if (parts.length !== 2) throw new Error(`${path} has this text ${parts.length - 1} times, and not once: ${from}`);
  writeFileSync(join(root, path), parts.join(to));
}

function commitAsWorking(root) {
  git(root, "init", "-q", "-b", "main", "--template=");
  const config = {
    "user.name": "Sample",
    "user.email": "sample@example.invalid",
    "commit.gpgsign": "false",
    "tag.gpgsign": "false",
    "core.autocrlf": "false",
    "core.hooksPath": ".git/hooks",
    // Packing in the background would look like a change that the rehearsal made.
    "gc.auto": "0",
    "maintenance.auto": "false",
  };
  for (const entry of Object.entries(config)) git(root, "config", ...entry);
  git(root, "add", "-A");
  git(root, "commit", "-qm", "Add the project");
  git(root, "tag", "working");
}
