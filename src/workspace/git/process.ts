import { spawn } from "node:child_process";
import { stat } from "node:fs/promises";
import { devNull } from "node:os";
import { LRUCache } from "lru-cache";
import { lastChars } from "../../text/cutting.ts";
import { plainOutput } from "../programs/command.ts";
import { childEnvironment, findProgram, outputOf } from "../programs/processes.ts";
import { gitFolderOf, sharedFileOf, workTreeOf } from "./repository.ts";

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  /** The end of the error output of git and its hooks. */
  stderr: string;
}

export type Git = (args: string[], input?: string | Buffer) => Promise<GitResult>;

const OUTPUT_BYTES = 256 * 1024 * 1024;
const configured = new LRUCache<string, GitResult>({ max: 200, ttl: 5000 });
let located: { path: string; program: string } | undefined;

/** Git with the repository's hooks and filters, for what the developer asked git to do. */
export function gitIn(root: string, signal?: AbortSignal, environment: NodeJS.ProcessEnv = {}): Git {
  return (args, input) => run(root, args, input, signal, environment);
}

/** Runs git only to read. Even `status` would otherwise run programs that the repository's configuration names. */
export async function inertGitIn(root: string, environment: NodeJS.ProcessEnv = {}): Promise<Git> {
  const filters = await filtersIn(root);
  if (filters.some((filter) => filter.includes("="))) throw new Error("A git filter cannot be turned off.");
  const settings = [
    `core.hooksPath=${devNull}`,
    "protocol.allow=never",
    ...filters.flatMap((filter) =>
      ["clean=", "smudge=", "process=", "required=false"].map((off) => `${filter}.${off}`),
    ),
  ];
  const options = ["--no-optional-locks", ...settings.flatMap((setting) => ["-c", setting])];
  return (args, input) =>
    run(root, [...options, ...args], input, undefined, { ...environment, GIT_ALLOW_PROTOCOL: "" });
}

/** The filters that are configured, such as `filter.lfs`. */
export async function filtersIn(root: string): Promise<string[]> {
  const keys = await gitConfig(root, "-z", "--name-only", "--get-regexp", "^filter\\.");
  return [...new Set(recordsOf(keys).map((key) => key.slice(0, key.lastIndexOf("."))))];
}

/**
 * Every look at the project asks this, and starting git costs more than most looks do. So an answer is kept for a few
 * seconds, and for no longer than the repository's own configuration file stays the same.
 */
export async function gitConfig(root: string, ...query: string[]): Promise<GitResult> {
  const folder = await gitFolderOf((await workTreeOf(root)) ?? root);
  const stats = folder ? await stat(await sharedFileOf(folder, "config"), { bigint: true }).catch(() => {}) : undefined;
  const key = [root, stats?.ino, stats?.ctimeNs, ...query].join("\0");
  const answer = configured.get(key) ?? (await run(root, ["config", ...query]));
  configured.set(key, answer, { noUpdateTTL: true });
  return answer;
}

export function succeeded(result: GitResult): GitResult {
  if (!result.ok) throw new Error(`Git failed. Mend what it reports, then try again:\n${result.stderr}`);
  return result;
}

export function recordsOf({ stdout }: GitResult): string[] {
  return stdout.toString().split("\0").filter(Boolean);
}

export function lineOf({ ok, stdout }: GitResult): string | undefined {
  return ok ? stdout.toString().replace(/\r?\n$/, "") : undefined;
}

/** Makes git take a path literally. It would otherwise read `app/[id].tsx` as a pattern. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}

async function run(
  cwd: string,
  args: string[],
  input: string | Buffer = "",
  signal?: AbortSignal,
  extra = {},
): Promise<GitResult> {
  const child = spawn(await program(), ["-c", "core.fsmonitor=", ...args], {
    cwd,
    env: { ...childEnvironment(), GIT_TERMINAL_PROMPT: "0", ...extra },
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  // Git closes its input when it has no use for it.
  child.stdin.on("error", () => {}).end(input);
  const { code, stdout, stderr, flooded } = await outputOf(child, OUTPUT_BYTES, signal);
  return { ok: code === 0 && !flooded, stdout, stderr: lastChars(plainOutput(stderr), 3000).trim() };
}

async function program(): Promise<string> {
  const path = process.env.PATH ?? "";
  if (located?.path === path) return located.program;
  const program = await findProgram("git");
  if (!program) throw new Error("Git is not installed, or not on PATH. Install it, or commit by other means.");
  located = { path, program };
  return program;
}
