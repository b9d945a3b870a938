import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import spawn from "cross-spawn";
import * as z from "zod";
import { limits } from "../../limits.ts";
import { readEnvelope } from "../../tcaf/envelope.ts";
import { firstChars } from "../../text/cutting.ts";
import { findProgram, outputOf } from "./processes.ts";

export interface RunnerInput {
  operation: string;
  target: string;
  request: string;
}

/** Has the TCAF runner print the Markdown envelope for a request. */
export async function runEnvelope(
  command: string[],
  { operation, target, request }: RunnerInput,
  signal: AbortSignal,
  timeoutMs: number = limits.runnerMs,
): Promise<string> {
  if (!OPERATION.test(operation)) throw new Error(`"${operation}" is not the name of a TCAF operation.`);
  if (Buffer.byteLength(request) > limits.envelopeBytes) {
    throw new Error(`The request is larger than ${MEGABYTES} MB. Shorten it, and name files instead of pasting them.`);
  }
  const output = await inScratchFolder(async (folder) => {
    const args = [operation, "--target", target, ...(await requestArguments(request, folder)), "--adapter", "cline"];
    return run(command, args, folder, signal, timeoutMs);
  });
  if (readEnvelope(output)) return output;
  throw new Error(
    `The TCAF runner printed no Run Envelope${quoted(output.trim().split("\n", 1)[0])}. ${CHECK_SETTING}`,
  );
}

/** The configured command, or else `tcaf` on PATH. */
export async function findRunner(configured: string[]): Promise<string[] | undefined> {
  if (configured[0]?.trim()) return configured;
  const program = await findProgram("tcaf");
  return program ? [program] : undefined;
}

export async function listOperations(
  command: string[],
  signal: AbortSignal,
  timeoutMs: number = limits.runnerMs,
): Promise<{ id: string; description?: string }[]> {
  const output = await inScratchFolder((folder) =>
    run(command, ["list", "--format", "json"], folder, signal, timeoutMs),
  );
  try {
    return Object.entries(registry.parse(JSON.parse(output)).operations)
      .filter(([id]) => OPERATION.test(id))
      .map(([id, { description, agent }]) => ({ id, description: description ?? agent?.replaceAll("-", " ") }));
  } catch (cause) {
    throw new Error(`The TCAF runner printed no list of operations. ${CHECK_SETTING}`, { cause });
  }
}

const OPERATION = /^[a-z][\w-]*$/i;
const MEGABYTES = limits.envelopeBytes / 2 ** 20;
const CHECK_SETTING = "Check the setting taskContract.runner.command.";
const isWindows = process.platform === "win32";

const registry = z.object({
  operations: z.record(z.string(), z.object({ agent: z.string().optional(), description: z.string().optional() })),
});

/** Windows installs the runner as a batch file, whose command line holds 8,191 characters and no line break. */
async function requestArguments(request: string, folder: string): Promise<string[]> {
  if (!request.trim()) return [];
  const fits = isWindows ? request.length <= 2000 && !/[\r\n"%]/.test(request) : Buffer.byteLength(request) <= 32_000;
  if (fits && !request.includes("\0")) return [`--request=${request}`];
  const file = join(folder, "request.md");
  await writeFile(file, request, { mode: 0o600 });
  return ["--input", file];
}

/** The runner starts in an empty folder, since Python and Windows look for code in the current one. */
async function inScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "task-contract-"));
  try {
    return await use(folder);
  } finally {
    // On Windows a process that was just ended still holds its folder.
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

async function run(command: string[], args: string[], cwd: string, signal: AbortSignal, timeoutMs: number) {
  const [name = "", ...leading] = command.map((word) => word.replace(/^~(?=[/\\])/, () => homedir()));
  const program = await findProgram(name);
  if (!program) {
    throw new Error(
      `The TCAF runner "${name}" was not found. In taskContract.runner.command, give a program on PATH or its full path, with each argument as an item of its own.`,
    );
  }
  if (signal.aborted) throw new Error("The TCAF runner was stopped.");
  const env = { ...process.env, PYTHONUTF8: "1", PYTHONIOENCODING: "utf-8" };
  const child = spawn(program, [...leading, ...args], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: !isWindows,
    windowsHide: true,
  });
  const timeout = AbortSignal.timeout(timeoutMs);
  const ending = outputOf(child, limits.envelopeBytes, AbortSignal.any([signal, timeout]));
  const { code, stdout, stderr, flooded } = await ending.catch((error) => {
    throw new Error(`The TCAF runner could not start${quoted(error.message)}. ${CHECK_SETTING}`);
  });
  if (signal.aborted) throw new Error("The TCAF runner was stopped.");
  if (flooded) {
    throw new Error(
      `The TCAF runner printed more than ${MEGABYTES} MB. Shorten the request or the project's TCAF documents.`,
    );
  }
  if (timeout.aborted) {
    throw new Error(
      `The TCAF runner gave no answer in ${timeoutMs / 1000} seconds and was ended. Try it in a terminal.`,
    );
  }
  const output = stdout.toString();
  if (code === 0) return output;
  // A traceback and a usage message both end in the reason.
  const reason = (stderr.trim() || output.trim()).split("\n").at(-1);
  throw new Error(
    `The TCAF runner failed (${child.signalCode ?? `exit code ${code}`})${quoted(reason)}. Try it in a terminal.`,
  );
}

function quoted(text = ""): string {
  return text.trim() ? `: ${firstChars(text.trim(), 300).replace(/\.$/, "")}` : "";
}
