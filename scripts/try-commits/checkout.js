import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { shell } from "../try-projects/shell.js";
import { home } from "../try-projects/tools.js";

/** Git's output, byte for byte. */
export const git = (cwd, args, input) => execFileSync("git", args, { cwd, input, encoding: "utf8", stdio: "pipe" });

/** Clones and sets up a project, unless the cache has it. `repositories` is a folder of clones to take it from. */
export async function checkOut({ name, address, setUp, ignored = [] }, repositories) {
  const folder = join(home, "commits", name);
  const [root, stamp] = [join(folder, name), join(folder, "prepared.json")];
  const recipe = JSON.stringify({ address, setUp, ignored });
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === recipe) return root;
  console.error(`Setting up ${name}…`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const source = repositories ? resolve(repositories, name) : address;
  git(folder, ["clone", "-q", "--no-checkout", "-c", "core.autocrlf=false", "-c", "gc.auto=0", source, name]);
  mkdirSync(join(root, ".git/info"), { recursive: true });
  writeFileSync(join(root, ".git/info/exclude"), `${ignored.join("\n")}\n`);
  // The folder is still empty, so one small install serves every commit.
  if (setUp) await shell(setUp, root);
  writeFileSync(stamp, recipe);
  return root;
}

/** Makes the project what it was at this revision. Build folders stay warm. */
export function goTo(root, revision) {
  git(root, ["checkout", "-qf", "-B", "tried", revision]);
  git(root, ["clean", "-fdq"]);
}

export const pathsOf = (root, id) =>
  git(root, ["diff", "--name-only", `${id}^`, id])
    .split("\n")
    .filter(Boolean);
