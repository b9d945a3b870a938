import { spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { environmentFor } from "../../src/workspace/rehearsal/environment.ts";
import { buildSandbox } from "../../src/workspace/rehearsal/sandbox/sandbox.ts";
import { makeScratch } from "../../src/workspace/rehearsal/scratch.ts";
import { bytesUnder } from "../../src/workspace/rehearsal/walk.ts";
import { watch } from "../../src/workspace/rehearsal/watchdog.ts";
import { root as checkout } from "../setup/paths.js";
import { requireSandbox } from "./sandbox.js";

const DAY_MS = 86_400_000;

/**
 * Gives `use` a function that calls one of Cline's tools in the sandbox, and resolves to `{answer}` or `{error}`.
 * One process serves the whole session, since `onStage` gives a command no input and the SDK is slow to load.
 */
export async function withSandboxedTools(target, use) {
  const [place, environment] = await Promise.all([requireSandbox(target.root), environmentFor(target)]);
  const scratch = await makeScratch(true);
  const disk = { folder: scratch.folder, written: () => bytesUnder(scratch.folder, new AbortController().signal) };
  const watchdog = await watch(disk, scratch.mark, { ms: DAY_MS });
  try {
    // The sandbox hides the home folder, where this checkout may be, but shows what is on PATH.
    const ours = [import.meta.dirname, dirname(process.execPath), realpathSync(join(checkout, "node_modules"))];
    const shown = { ...environment, PATH: [environment.PATH, ...ours].join(delimiter) };
    const { signal } = watchdog;
    const setting = {
      target,
      top: target.root,
      drafts: new Map(),
      signal,
      environment: shown,
      commands: [],
    };
    const layout = await buildSandbox(setting, place, scratch);
    const {
      program,
      args,
      cwd,
      env: given,
    } = await layout.invocation('exec "$TOOLS_NODE" --no-warnings "$TOOLS_SCRIPT"');
    const script = { TOOLS_NODE: process.execPath, TOOLS_SCRIPT: join(import.meta.dirname, "cline-tools.js") };
    const env = { ...given, PATH: environment.PATH, ...scratch.mark, ...script, CI: "true" };
    const child = spawn(program, args, { cwd, env, stdio: ["pipe", "ignore", "pipe", "pipe"] });
    signal.addEventListener("abort", () => child.kill("SIGKILL"));
    const { call, closed } = connect(child, signal);
    try {
      const { error } = await call("changes", []);
      if (error) throw new Error(error);
      return await use(call);
    } finally {
      child.kill("SIGKILL");
      await closed;
    }
  } finally {
    watchdog.end();
    await scratch.remove();
  }
}

function connect(child, signal) {
  const waiting = new Map();
  let complaint = "";
  child.stderr.on("data", (text) => (complaint = `${complaint}${text}`.slice(-2000)));
  // A write to a process that has ended is answered through `closed`.
  child.stdin.on("error", () => {});
  createInterface({ input: child.stdio[3] }).on("line", (line) => {
    try {
      const { id, answer, error, exit } = JSON.parse(line);
      waiting.get(id)({ answer, error, exit });
    } catch {
      child.kill("SIGKILL");
    }
  });
  const closed = once(child, "close").then(() => ({
    error: `The sandbox has ended. ${signal.reason?.text ?? complaint}`,
  }));
  function call(tool, input) {
    const id = waiting.size;
    const reply = new Promise((resolve) => waiting.set(id, resolve));
    child.stdin.write(`${JSON.stringify({ id, tool, input })}\n`);
    return Promise.race([reply, closed]);
  }
  return { call, closed };
}
