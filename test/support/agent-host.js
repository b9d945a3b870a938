import { createAgent } from "../../src/agent/client.ts";
import { workerPath } from "./agent.js";

// A stand-in for the extension host that a test can kill. It runs the turn that it is sent.
process.once("message", ({ stateDir, turn }) => {
  const agent = createAgent({ workerPath, stateDir, log() {} });
  agent.warm();
  process.send(agent.pid());
  void agent.run(turn, {
    signal: new AbortController().signal,
    onProgress() {},
    approve: async () => false,
    sendable: async (text) => text,
  });
});
