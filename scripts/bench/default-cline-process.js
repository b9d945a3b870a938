import assert from "node:assert/strict";
import { join } from "node:path";
import { clock } from "./sampling.js";

const [home] = process.argv.slice(2);
const before = clock();
const sdk = await import("@cline/sdk");
process.send({ importMs: clock() - before });

sdk.setClineDir(join(home, ".cline"));
sdk.setHomeDir(home);
let core;

process.on("message", async ({ root, baseUrl, prompt }) => {
  // The default mode would leave a daemon behind.
  core ??= await sdk.ClineCore.create({ backendMode: "local" });
  const config = {
    providerId: "openai-compatible",
    modelId: "scripted",
    apiKey: "unused",
    baseUrl,
    cwd: root,
    mode: "act",
    enableTools: true,
    enableSpawnAgent: false,
    enableAgentTeams: false,
    systemPrompt: sdk.getClineDefaultSystemPrompt({ rootPath: root, mode: "act", platform: process.platform }),
  };
  const startedAt = clock();
  const { result } = await core.start({ config, prompt, interactive: false });
  assert.equal(result.finishReason, "completed", result.text);
  process.send({ startedAt });
});
