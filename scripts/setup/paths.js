import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Editors and the `npm start` profile, shared by every checkout. */
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "task-contract");

/** npm runs a script at the root, but a path on its command line is meant from where it was typed. */
export function typedPath(path) {
  return resolve(process.env.INIT_CWD ?? ".", path);
}
