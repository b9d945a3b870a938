// A default Cline SDK session, in a process of its own. Each tool call is passed to the parent.
import { once } from "node:events";
import { join } from "node:path";
import * as sdk from "@cline/sdk";
import { fetchThrough } from "../../src/agent/worker/network.ts";

const [{ root, home, prompt, settings, maxIterations }] = await once(process, "message");
process.on("disconnect", () => process.exit(1));
sdk.setClineDir(join(home, ".cline"));
sdk.setHomeDir(home);

const waiting = new Map();
process.on("message", ({ id, ...reply }) => waiting.get(id)(reply));

const passedOn =
  (tool) =>
  async (...given) => {
    const id = waiting.size;
    // The rest of a call's context cannot cross to another process.
    const { agentId, iteration, metadata } = given.pop();
    const reply = new Promise((resolve) => waiting.set(id, resolve));
    const context = { agentId, iteration, metadata: { modelSupportsImages: metadata?.modelSupportsImages } };
    process.send({ id, tool, input: [...given, context] });
    const { answer, error, exit } = await reply;
    // The SDK shows the model a failed command's output only if the error is of this class.
    if (exit) throw new sdk.CommandExitError(...exit);
    if (error !== undefined) throw new Error(error);
    return answer;
  };
const toolExecutors = Object.fromEntries(
  Object.keys(sdk.createDefaultExecutors()).map((tool) => [tool, passedOn(tool)]),
);

// The default backend would leave a daemon behind.
const core = await sdk.ClineCore.create({
  backendMode: "local",
  capabilities: { toolExecutors },
  fetch: fetchThrough(settings.proxy),
});
const { provider: providerId, id: modelId, apiKey, baseUrl } = settings.model;
const config = {
  providerId,
  modelId,
  apiKey,
  baseUrl,
  // On Ollama the SDK would give up on a slow first token after five minutes.
  providerConfig: { providerId, modelId, timeoutMs: 2 ** 31 - 1 },
  cwd: root,
  mode: "act",
  maxIterations,
  enableTools: true,
  enableSpawnAgent: false,
  enableAgentTeams: false,
  systemPrompt: sdk.getClineDefaultSystemPrompt({ rootPath: root, mode: "act", platform: process.platform }),
};
const started = performance.now();
const { result } = await core.start({ config, prompt, interactive: false });
const { finishReason, text, iterations, usage } = result;
process.send({
  ended: {
    requests: iterations,
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    seconds: (performance.now() - started) / 1000,
    ...(finishReason === "completed" ? { text } : { fault: text || finishReason }),
  },
});
