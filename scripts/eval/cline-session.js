// A default Cline SDK session, in a process of its own. Each tool call is passed to the parent.
import { once } from "node:events";
import { join } from "node:path";
import * as sdk from "@cline/sdk";
import { fetchThrough } from "../../src/agent/worker/network.ts";
import { isWork } from "./contents.js";

const [{ root, home, prompt, settings, maxIterations }] = await once(process, "message");
process.on("disconnect", () => process.exit(1));
sdk.setClineDir(join(home, ".cline"));
sdk.setHomeDir(home);

const waiting = new Map();
process.on("message", ({ id, ...reply }) => waiting.get(id)(reply));

function askParent(question) {
  const id = waiting.size;
  process.send({ id, ...question });
  return new Promise((resolve) => waiting.set(id, resolve));
}

const passedOn =
  (tool) =>
  async (...given) => {
    // The rest of a call's context cannot cross to another process.
    const { agentId, iteration, metadata } = given.pop();
    const context = { agentId, iteration, metadata: { modelSupportsImages: metadata?.modelSupportsImages } };
    const { answer, error, exit } = await askParent({ tool, input: [...given, context] });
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
const { sessionId, result } = await core.start({ config, prompt, interactive: true });
const turns = [result];
// Task Contract gets one more click after a plan in prose, so this session gets one more message.
if (result.finishReason === "completed") {
  const { answer: changes = {} } = await askParent({ tool: "changes", input: [] });
  if (!Object.keys(changes).some(isWork))
    turns.push(await core.send({ sessionId, prompt: "No file has changed yet. Go ahead and make the change." }));
}
const { finishReason, text } = turns.at(-1);
const sum = (value) => turns.reduce((all, turn) => all + value(turn), 0);
process.send({
  ended: {
    wasProse: turns.length > 1,
    requests: sum((turn) => turn.iterations),
    inputTokens: sum((turn) => turn.usage.inputTokens),
    outputTokens: sum((turn) => turn.usage.outputTokens),
    seconds: (performance.now() - started) / 1000,
    ...(finishReason === "completed" ? { text } : { fault: text || finishReason }),
  },
});
