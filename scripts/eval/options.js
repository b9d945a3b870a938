import { parseArgs } from "node:util";
import { parseBaseUrl } from "../../src/agent/base-url.ts";
import { proxyFrom } from "../../src/agent/proxy.ts";
import { bugTasks } from "./bug-tasks.js";
import { localModels } from "./local-model.js";
import { packageTasks } from "./package-tasks.js";
import { smallHeldOutTasks } from "./small-held-out-tasks.js";
import { smallTasks } from "./small-tasks.js";

const tasks = [...smallTasks, ...smallHeldOutTasks, ...packageTasks, ...bugTasks];

const usage = `Usage: npm run eval -- (--local | --model ID) [options]
       npm run eval -- --verify [--only NAME,NAME]

  --local               Set up Ollama and SmolLM3-3B in the cache, and use them. With --model smollm3-tools, the
                        same model offers tools. With --model smollm2, SmolLM2-1.7B. With --model granite, Granite 3.3 2B
  --provider ID         One of Cline's providers (default: openai-compatible)
  --base-url URL        The provider's address, where it has none of its own
  --api-key-env NAME    The environment variable that holds the key
  --tools MODE          "auto" (default), "on" or "off", as the setting model.tools
  --context-tokens N    As the setting model.contextTokens
  --aider PROGRAM       Give the tasks to Aider instead, as the baseline. It needs an Ollama model
  --baseline cline      Also give each task to a default Cline SDK session, in the sandbox
  --baseline-requests N Model requests allowed in that session (default: 50)
  --rehearsal MODE      Draft all files and then apply all, with the rehearsal "on", "off", or "both" in turn. By
                        default it is on for the real bugs, and the other sets go file by file
  --only NAME,NAME      The sets small (default), small-held-out, tuning, held-out, bugs-tuning and bugs-held-out, or some of: ${tasks.map((task) => task.name).join(", ")}
  --from START          Start only from each task's "request", or only from its "reference" contract
  --max-iterations N    Model requests allowed in one step (default: 8)
  --validate            Also run a VALIDATE step, and compare its opinion with the check
  --out FILE            Write every reply, tool call and resulting file as JSON. Tasks that it already holds are not run again
  --verify              With no model, show that each real bug's tests fail at the start and pass with the upstream fix

Nobody reviews anything: each proposal is applied to a temporary project, and the task's own check then runs that code.`;

export function readOptions(args) {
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
    "baseline",
    "baseline-requests",
    "rehearsal",
  ];
  const refuse = (reason) => {
    throw new Error(`${reason}\n\n${usage}`);
  };
  let values;
  try {
    const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
    ({ values } = parseArgs({
      args,
      options: { ...options, validate: { type: "boolean" }, local: { type: "boolean" }, verify: { type: "boolean" } },
    }));
  } catch (error) {
    refuse(error.message);
  }
  const { provider = "openai-compatible", model: id, "api-key-env": variable, only, from, out, validate } = values;
  const { aider, baseline, rehearsal, verify, tools = "auto" } = values;
  const baselineRequests = Number(values["baseline-requests"] ?? 50);
  const local = values.local && (id ?? "smollm3");
  const contextTokens = values["context-tokens"] && Number(values["context-tokens"]);
  const maxIterations = Number(values["max-iterations"] ?? 8);
  const apiKey = variable && process.env[variable];
  if (!id && !local && !verify) refuse("Name the model, or give --local.");
  if (local && !localModels[local]) refuse(`--local knows ${Object.keys(localModels).join(", ")}.`);
  if (aider && !local && provider !== "ollama") refuse("--aider needs --local or --provider ollama.");
  if (!["auto", "on", "off"].includes(tools)) refuse('--tools must be "auto", "on" or "off".');
  if (contextTokens !== undefined && !(contextTokens >= 1024)) refuse("--context-tokens must be a number from 1024.");
  if (variable && !apiKey) refuse(`The variable ${variable} is not set.`);
  if (!Number.isInteger(maxIterations) || maxIterations < 1) refuse("--max-iterations must be a whole number from 1.");
  if (from && !["request", "reference"].includes(from)) refuse('--from must be "request" or "reference".');
  if (rehearsal !== undefined && !["off", "on", "both"].includes(rehearsal))
    refuse('--rehearsal must be "off", "on" or "both".');
  if (baseline !== undefined && baseline !== "cline") refuse('--baseline must be "cline".');
  if (!Number.isInteger(baselineRequests) || baselineRequests < 1)
    refuse("--baseline-requests must be a whole number from 1.");
  if (aider && rehearsal) refuse("--rehearsal does not apply to Aider.");
  const named = (name) => {
    const found = tasks.filter((task) => task.name === name || task.set === name);
    return found.length ? found : refuse(`There is no task or set "${name}".`);
  };
  const chosen = [...new Set((only ?? (verify ? "bugs-tuning,bugs-held-out" : "small")).split(",").flatMap(named))];
  if (verify && !chosen.every((task) => task.isRealBug)) refuse("--verify is for bugs-tuning and bugs-held-out.");
  return {
    chosen,
    verify,
    baseline,
    baselineRequests,
    rehearsal,
    variable,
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
