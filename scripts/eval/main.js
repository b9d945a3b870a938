import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parseBaseUrl } from "../../src/agent/base-url.ts";
import { createAgent } from "../../src/agent/client.ts";
import { proxyFrom } from "../../src/agent/proxy.ts";
import { workerPath } from "../../test/support/agent.js";
import { bundleWorker } from "../bundle-worker.js";
import { useBubblewrap } from "../setup/bubblewrap.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { attemptWithAider } from "./aider.js";
import { evaluate } from "./attempt.js";
import { localModels, startLocalModel } from "./local-model.js";
import { packageTasks } from "./package-tasks.js";
import { lineFor, report, totals } from "./report.js";
import { smallTasks } from "./small-tasks.js";

const tasks = [...smallTasks, ...packageTasks];

const usage = `Usage: npm run eval -- (--local | --model ID) [options]

  --local               Set up Ollama and SmolLM3-3B in the cache, and use them. With --model smollm3-tools, the
                        same model offers tools. With --model smollm2, SmolLM2-1.7B
  --provider ID         One of Cline's providers (default: openai-compatible)
  --base-url URL        The provider's address, where it has none of its own
  --api-key-env NAME    The environment variable that holds the key
  --tools MODE          "auto" (default), "on" or "off", as the setting model.tools
  --context-tokens N    As the setting model.contextTokens
  --aider PROGRAM       Give the tasks to Aider instead, as the baseline. It needs an Ollama model
  --only NAME,NAME      The sets small (default), tuning and held-out, or some of: ${tasks.map((task) => task.name).join(", ")}
  --from START          Start only from each task's "request", or only from its "reference" contract
  --max-iterations N    Model requests allowed in one step (default: 8)
  --validate            Also run a VALIDATE step, and compare its opinion with the check
  --out FILE            Write every reply, tool call and resulting file as JSON

Nobody reviews anything: each proposal is applied to a temporary project, and the task's own check then runs that code.`;

export async function main(args) {
  const { chosen, out, from, validate, local, aider, ...settings } = readOptions(args);
  if (local) settings.model = await startLocalModel(local);
  await Promise.all([bundleWorker(), useBubblewrap()]);
  const scratch = scratchDirectory("eval");
  const agent = createAgent({ workerPath, stateDir: join(scratch, "state"), log() {} });
  try {
    const fault = await agent.test(settings.model, settings.proxy);
    if (fault) throw new Error(fault.message);
    const attempts = [];
    for (const task of chosen) {
      const options = { agent, aider, scratch, settings, from, validate };
      for await (const attempt of aider ? [attemptWithAider(task, options)] : evaluate(task, options)) {
        attempts.push(attempt);
        console.log(lineFor(attempt));
        if (out) writeFileSync(out, JSON.stringify(attempts, null, 2));
      }
    }
    console.log(`\n${settings.model.provider} · ${settings.model.id}\n\n${totals(attempts)}`);
    if (!aider) console.log(`\n${report(attempts)}`);
    return attempts.some((attempt) => attempt.outside?.length) ? 1 : 0;
  } finally {
    await agent.dispose();
  }
}

function readOptions(args) {
  const names = [
    "provider",
    "model",
    "base-url",
    "api-key-env",
    "only",
    "from",
    "max-iterations",
    "out",
    "tools",
    "context-tokens",
    "aider",
  ];
  const refuse = (reason) => {
    throw new Error(`${reason}\n\n${usage}`);
  };
  let values;
  try {
    const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
    ({ values } = parseArgs({
      args,
      options: { ...options, validate: { type: "boolean" }, local: { type: "boolean" } },
    }));
  } catch (error) {
    refuse(error.message);
  }
  const { provider = "openai-compatible", model: id, "api-key-env": variable, only, from, out, validate } = values;
  const { aider, tools = "auto" } = values;
  const local = values.local && (id ?? "smollm3");
  const contextTokens = values["context-tokens"] && Number(values["context-tokens"]);
  const maxIterations = Number(values["max-iterations"] ?? 8);
  const apiKey = variable && process.env[variable];
  if (!id && !local) refuse("Name the model, or give --local.");
  if (local && !localModels[local]) refuse(`--local knows ${Object.keys(localModels).join(", ")}.`);
  if (aider && !local && provider !== "ollama") refuse("--aider needs --local or --provider ollama.");
  if (!["auto", "on", "off"].includes(tools)) refuse('--tools must be "auto", "on" or "off".');
  if (contextTokens !== undefined && !(contextTokens >= 1024)) refuse("--context-tokens must be a number from 1024.");
  if (variable && !apiKey) refuse(`The variable ${variable} is not set.`);
  if (!Number.isInteger(maxIterations) || maxIterations < 1) refuse("--max-iterations must be a whole number from 1.");
  if (from && !["request", "reference"].includes(from)) refuse('--from must be "request" or "reference".');
  const named = (name) => {
    const found = tasks.filter((task) => task.name === name || task.set === name);
    return found.length ? found : refuse(`There is no task or set "${name}".`);
  };
  return {
    chosen: (only ?? "small").split(",").flatMap(named),
    local,
    aider,
    tools,
    contextTokens,
    from,
    out,
    validate,
    model: { provider, id, baseUrl: parseBaseUrl(values["base-url"] ?? ""), apiKey },
    proxy: proxyFrom({ proxy: "", noProxy: [], proxySupport: "on" }, process.env),
    maxIterations,
  };
}
