import { spawnSync } from "node:child_process";

/**
 * Runs Node on code that a model wrote: with no environment, no child processes, and no files but the project's and
 * the `modules` folder's, read-only. Gives the output of a run that succeeds.
 */
export function runConfined(root, args, modules) {
  const readable = [root, modules].filter(Boolean).map((folder) => `--allow-fs-read=${folder}`);
  const { status, stdout } = spawnSync(process.execPath, ["--permission", ...readable, ...args], {
    cwd: root,
    encoding: "utf8",
    env: modules ? { NODE_PATH: modules } : {},
    timeout: 60_000,
    killSignal: "SIGKILL",
  });
  return status === 0 ? stdout : undefined;
}
