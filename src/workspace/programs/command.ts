import { type ChildProcess, spawn } from "node:child_process";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../../errors.ts";
import type { TestRun } from "../../runners/test-run.ts";
import { lastChars } from "../../text/cutting.ts";
import { CUT } from "../../text/failing-lines.ts";
import type { Sendable } from "../../text/sendable.ts";
import { decoderFor } from "./decoding.ts";
import { OutputBuffer } from "./output-buffer.ts";
import { childEnvironment, exitOf } from "./processes.ts";
import { type Invocation, invocationOf } from "./shells.ts";
import { shortened } from "./shortening.ts";
import { type OutputFilter, readingTests } from "./test-reports/reading.ts";

export interface CommandResult {
  /** Null when the command was stopped or killed. */
  exitCode: number | null;
  durationMs: number;
  /** The output as plain text. Of a flood, it is the start, the failing lines and the end. Keys are not yet hidden. */
  output: string;
  stopped: boolean;
  /** Keys in their names are not yet hidden. */
  tests?: TestRun;
}

export const RAW_CHARACTERS = 256_000;
const TAIL_CHARACTERS = 16_000;
const BURST_CHARACTERS = 64_000;
const REST_MS = 20;

/**
 * A guard in the command's process group waits on a pipe from us, and kills the group when that closes. So nothing in
 * it outlives the check, even if the extension host is killed outright.
 */
const GUARDED = `( (trap '' TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 2>&1 3<&-`;

export interface CommandIo {
  signal: AbortSignal;
  /** Gets the raw text, colours included. */
  onOutput(text: string): void;
  /** What the program prints in, as `files.encoding` names it. The default is UTF-8. */
  encoding?: string;
  filter?: OutputFilter;
}

/** Runs a check with no input. `shell` is the developer's own, and `env` has defaults for variables that are not set. */
export async function runCommand(
  command: string,
  cwd: string,
  io: CommandIo & { shell?: string; env?: NodeJS.ProcessEnv; readsTests?: boolean },
): Promise<CommandResult> {
  const invocation = invocationOf(command, cwd, io.shell);
  const env = { ...io.env, ...childEnvironment() };
  if (!io.readsTests) return runProgram(invocation, env, io);
  const folder = await mkdtemp(join(await realpath(tmpdir()), "task-contract-tests-"));
  return readingTests({ command, root: cwd, env, folder }, (variables, filter) =>
    runProgram(invocation, { ...env, ...variables }, { ...io, filter }),
  ).finally(() => rm(folder, { recursive: true, force: true }).catch(() => {}));
}

/** Runs a program with these variables and no others. */
export async function runProgram(
  invocation: Invocation,
  env: NodeJS.ProcessEnv,
  io: CommandIo,
): Promise<CommandResult> {
  if (io.signal.aborted) return { exitCode: null, durationMs: 0, output: "", stopped: true };
  const started = performance.now();
  let ended = started;
  const buffer = new OutputBuffer();
  const collect = (text: string) => {
    buffer.add(text);
    io.onOutput(text);
  };
  const filter = io.filter?.(collect);

  try {
    const child = start(invocation, env);
    let stopped = false;
    child.once("exit", () => {
      ended = performance.now();
      stopped = io.signal.aborted;
      if (!stopped) child.stdio[3]?.destroy();
    });
    for (const stream of [child.stdout, child.stderr])
      if (stream) throttled(stream, io.encoding, filter?.write ?? collect);
    const exitCode = await exitOf(child, io.signal);
    filter?.end();
    const durationMs = Math.round(ended - started);
    return { exitCode: stopped ? null : exitCode, durationMs, output: asInTerminal(buffer.text()), stopped };
  } catch (cause) {
    throw new Error(
      `The check could not start in ${invocation.cwd} (${messageOf(cause)}). See that the folder exists.`,
      {
        cause,
      },
    );
  }
}

function start({ program, args, cwd, verbatim, ...more }: Invocation, given: NodeJS.ProcessEnv): ChildProcess {
  const env = { ...given, ...more.env };
  return process.platform === "win32"
    ? spawn(program, args, {
        cwd,
        env,
        windowsVerbatimArguments: verbatim,
        windowsHide: true,
        stdio: ["ignore", "pipe", "pipe"],
      })
    : spawn("/bin/sh", ["-c", GUARDED, "sh", program, ...args], {
        cwd,
        env,
        detached: true,
        stdio: ["ignore", "pipe", "pipe", "pipe"],
      });
}

/** The editor's terminal queues whatever it is sent, so a flood is slowed at its source. */
function throttled(stream: Readable, encoding: string | undefined, deliver: (text: string) => void): void {
  let burst = 0;
  const decoder = decoderFor(encoding);
  stream.on("end", () => {
    const unfinished = decoder.decode();
    if (unfinished) deliver(unfinished);
  });
  stream.on("data", (bytes: Buffer) => {
    const text = decoder.decode(bytes, { stream: true });
    deliver(text);
    burst += text.length;
    if (burst < BURST_CHARACTERS) return;
    burst = 0;
    stream.pause();
    setTimeout(() => stream.resume(), REST_MS);
  });
}

/** The end of some raw output, as a terminal would leave it. */
export function plainOutput(raw: string): string {
  // The first word of output that was cut may be the end of a key.
  const kept = raw.length > RAW_CHARACTERS ? CUT + lastChars(raw, RAW_CHARACTERS).replace(/^\S{0,2000}/, "") : raw;
  return asInTerminal(kept);
}

/** No escape codes, and only the last state of a line that redraws itself. */
function asInTerminal(raw: string): string {
  return stripVTControlCharacters(raw)
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}

/** The start, the failing lines and the end of an output, with each cut marked. */
export const abridged = (output: Sendable, characters = TAIL_CHARACTERS) => shortened(output, characters);
