import { flushCompileCache } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setClineDir, setHomeDir } from "@cline/sdk";
import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from "vscode-jsonrpc/node";
import type { Progress } from "../agent.ts";
import { type Host, toHost, toWorker, unlessAborted } from "../protocol.ts";
import { models, providers } from "./catalogue.ts";
import { closeServers } from "./mcp-connections.ts";
import { traitsOf } from "./traits.ts";
import { runTurn } from "./turn.ts";

const stateDir = process.argv[2] ?? "";
// Whatever the SDK looks up, it must not find the user's own Cline data.
setClineDir(join(stateDir, "sdk"));
setHomeDir(join(stateDir, "sdk"));

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
const turns = new Map<AbortController, Promise<unknown>>();

connection.onRequest(toWorker.providers, providers);
connection.onRequest(toWorker.models, ({ provider }) => models(provider));
connection.onRequest(toWorker.traits, ({ model, proxy }) => traitsOf(model, proxy));
connection.onRequest(toWorker.run, (turn, token) => {
  const stop = new AbortController();
  token.onCancellationRequested(() => stop.abort());
  if (token.isCancellationRequested) stop.abort();
  const { host, flush } = hostOf(turn.sessionId, stop.signal);
  const outcome = runTurn(stateDir, turn, host);
  turns.set(stop, outcome);
  return outcome.finally(() => {
    turns.delete(stop);
    flush();
  });
});
connection.listen();
void connection.sendNotification(toHost.ready);

// The channel closes when the host asks for a shutdown, and also when it is killed.
process.on("disconnect", shutDown);
process.on("SIGTERM", shutDown);
// Writing to the pipe fails once the host has died.
process.stderr.on("error", () => {});
// Aborted provider streams leave rejections behind, which must not end other turns.
process.on("unhandledRejection", (reason) => console.error("Unhandled rejection:", reason));

function hostOf(sessionId: string, signal: AbortSignal): { host: Host; flush(): void } {
  const tell = (progress: Progress) => void connection.sendNotification(toHost.progress, { sessionId, progress });
  // Deltas that arrive together cross as one message, so that a fast stream does not flood the extension host.
  let unsent = "";
  function flush() {
    if (unsent) tell({ type: "text", text: unsent });
    unsent = "";
  }
  // The SDK's abort waits for a tool that is running.
  function ask<T>(send: () => Promise<T>): Promise<T> {
    flush();
    return unlessAborted(signal, send);
  }
  const host: Host = {
    signal,
    onProgress(progress) {
      if (progress.type === "text") {
        if (!unsent) setImmediate(flush);
        unsent += progress.text;
      } else {
        flush();
        tell(progress);
      }
    },
    onUsage: (usage) => void connection.sendNotification(toHost.usage, { sessionId, usage }),
    beforeRequest: () => ask(() => connection.sendRequest(toHost.beforeRequest, { sessionId })),
    runTool: (call, together) => ask(() => connection.sendRequest(toHost.runTool, { sessionId, call, together })),
    hear: (text) => ask(() => connection.sendRequest(toHost.hear, { sessionId, text })),
    sendable: (text) => ask(() => connection.sendRequest(toHost.sendable, { sessionId, text })),
    approve: (call) => ask(() => connection.sendRequest(toHost.approve, { sessionId, call })),
  };
  return { host, flush };
}

async function shutDown(): Promise<void> {
  for (const stop of turns.keys()) stop.abort();
  await Promise.race([Promise.allSettled([...turns.values(), closeServers()]), sleep(1500)]);
  flushCompileCache();
  // The whole group: a server behind `npx` or a shell outlives the child that was asked to end.
  if (process.platform !== "win32") process.kill(-process.pid, "SIGKILL");
  process.exit(0);
}
