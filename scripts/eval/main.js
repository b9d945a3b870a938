import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parseBaseUrl } from "../../src/agent/base-url.ts";
import { createAgent } from "../../src/agent/client.ts";
import { proxyFrom } from "../../src/agent/proxy.ts";
import { workerPath } from "../../test/support/agent.js";
import { bundleWorker } from "../bundle-worker.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { evaluate } from "./attempt.js";
import { lineFor, report } from "./report.js";
import { tasks } from "./tasks.js";

const usage = `Usage: npm run eval -- --model ID [options]

  --provider ID         One of Cline's providers (default: openai-compatible)
  --base-url URL        The provider's address, where it has none of its own
  --api-key-env NAME    The environment variable that holds the key
  --only NAME,NAME      Some of: ${tasks.map((task) => task.name).join(", ")}
  --from START          Start only from each task's "request", or only from its "reference" contract
  --max-iterations N    Model requests allowed in one step (default: 8)
  --validate            Also run a VALIDATE step, and compare its opinion with the check
  --out FILE            Write every reply, tool call and resulting file as JSON

Nobody reviews anything: each proposal is applied to a temporary project, and the task's own check then runs that code.`;

export async function main(args) {
  const { chosen, out, from, validate, ...settings } = readOptions(args);
  await bundleWorker();
  const scratch = scratchDirectory("eval");
  const agent = createAgent({ workerPath, stateDir: join(scratch, "state"), log() {} });
  try {
    const fault = await agent.test(settings.model, settings.proxy);
    if (fault) throw new Error(fault);
    const attempts = [];
    for (const task of chosen) {
      for await (const attempt of evaluate(task, { agent, scratch, settings, from, validate })) {
        attempts.push(attempt);
        console.log(lineFor(attempt));
        if (out) writeFileSync(out, JSON.stringify(attempts, null, 2));
      }
    }
    console.log(`\n${settings.model.provider} · ${settings.model.id}\n\n${report(attempts)}`);
    return attempts.some((attempt) => attempt.outside.length) ? 1 : 0;
  } finally {
    await agent.dispose();
  }
}

function readOptions(args) {
  const names = ["provider", "model", "base-url", "api-key-env", "only", "from", "max-iterations", "out"];
  const refuse = (reason) => {
    throw new Error(`${reason}\n\n${usage}`);
  };
  let values;
  try {
    const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
    ({ values } = parseArgs({ args, options: { ...options, validate: { type: "boolean" } } }));
  } catch (error) {
    refuse(error.message);
  }
  const { provider = "openai-compatible", model: id, "api-key-env": variable, only, from, out, validate } = values;
  const maxIterations = Number(values["max-iterations"] ?? 8);
  const apiKey = variable && process.env[variable];
  if (!id) refuse("Name the model.");
  if (variable && !apiKey) refuse(`The variable ${variable} is not set.`);
  if (!Number.isInteger(maxIterations) || maxIterations < 1) refuse("--max-iterations must be a whole number from 1.");
  if (from && !["request", "reference"].includes(from)) refuse('--from must be "request" or "reference".');
  const named = (name) => tasks.find((task) => task.name === name) ?? refuse(`There is no task "${name}".`);
  return {
    chosen: only?.split(",").map(named) ?? tasks,
    from,
    out,
    validate,
    model: { provider, id, baseUrl: parseBaseUrl(values["base-url"] ?? ""), apiKey },
    proxy: proxyFrom({ proxy: "", noProxy: [], proxySupport: "on" }, process.env),
    maxIterations,
  };
}
