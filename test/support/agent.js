import { randomUUID } from "node:crypto";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createAgent } from "../../src/agent/client.ts";
import { startModel } from "./scripted-model.js";

export const workerPath = fileURLToPath(new URL("../../dist/worker.cjs", import.meta.url));

/** The built worker and a scripted model. `run` takes what differs from a plain read-only turn. */
export async function startRuntime(options = {}) {
  const directory = await mkdtemp(join(tmpdir(), "task-contract-agent-"));
  const stateDir = join(directory, "state");
  const model = await startModel();
  const log = [];
  const agent = createAgent({ workerPath, stateDir, log: (line) => log.push(line), ...options });

  async function run(changes = {}, { on = agent, onProgress, ...io } = {}) {
    const progress = [];
    const result = await on.run(turnFor(model, changes), {
      signal: new AbortController().signal,
      approve: async () => false,
      sendable: async (text) => text,
      onProgress(event) {
        progress.push(event);
        onProgress?.(event);
      },
      ...io,
    });
    const told = (type) => progress.filter((event) => event.type === type).map((event) => event.text);
    return { ...result, progress, told };
  }

  async function close() {
    await Promise.all([agent.dispose(), model.close()]);
    await rm(directory, { recursive: true, force: true });
  }
  return { agent, model, log, directory, stateDir, run, close };
}

export function turnFor(model, changes = {}) {
  return {
    sessionId: randomUUID(),
    resume: false,
    keep: false,
    system: "You are under test.",
    prompt: "Go.",
    tools: [],
    readOnly: true,
    policy: { enabled: [], blocked: [] },
    skills: [],
    mcpServers: {},
    maxIterations: 10,
    stallMs: 30_000,
    ...changes,
    model: { provider: "openai-compatible", id: "scripted", baseUrl: model.baseUrl, ...changes.model },
  };
}

/** A host tool that records its inputs. */
export function recordingTool(name, run = async () => `${name} ran`) {
  const inputs = [];
  return {
    name,
    inputs,
    description: `The ${name} tool.`,
    inputSchema: { type: "object", properties: { path: { type: "string" }, content: { type: "string" } } },
    endsRun: name === "propose_write",
    describe: () => `Use ${name}`,
    run(input, signal) {
      inputs.push(input);
      return run(input, signal);
    },
  };
}

export async function until(condition) {
  const deadline = Date.now() + 90_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await sleep(10);
  }
}

/** Every file under a directory, with its text. */
export async function filesUnder(directory) {
  const entries = await readdir(directory, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(paths.map(async (path) => ({ path, text: await readFile(path, "latin1") })));
}

/** Runs `start` with these variables set, so that a worker which it starts inherits them. */
export async function withEnvironment(variables, start) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await start();
  } finally {
    for (const name of Object.keys(variables)) {
      if (name in before) process.env[name] = before[name];
      else delete process.env[name];
    }
  }
}
