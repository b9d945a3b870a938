import { flushCompileCache } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { type FromWorker, type ToWorker, toWorker } from "../protocol.ts";
import { models, providers } from "./catalogue.ts";
import { openCore } from "./core.ts";
import { closeServers } from "./mcp-connections.ts";
import { traitsOf } from "./traits.ts";
import { type Host, runTurn } from "./turn.ts";

const stateDir = process.argv[2] ?? "";
const opening = openCore(stateDir);
const turns = new Map<number, { stop: AbortController; done: Promise<void> }>();
const calls = new Map<number, (answer: { ok: boolean; text: string }) => void>();
const unsentText = new Map<number, string>();
let lastCall = 0;

process.on("message", (raw) => void receive(toWorker.parse(raw)));
// The channel closes when the host asks for a shutdown, and also when it is killed.
process.on("disconnect", shutDown);
process.on("SIGTERM", shutDown);
// A dead host takes the other end of the pipe with it.
process.stderr.on("error", () => {});
void opening.then(() => {
  if (!process.connected) return shutDown();
  send({ type: "ready" });
  // Aborted provider streams leave rejections behind, which must not end other turns.
  process.on("unhandledRejection", (reason) => console.error("Unhandled rejection:", reason));
  return undefined;
});

async function receive(message: ToWorker): Promise<void> {
  switch (message.type) {
    case "run": {
      const { id, turn } = message;
      const stop = new AbortController();
      const done = runTurn((await opening).core, stateDir, turn, hostFor(id, stop.signal)).then((outcome) => {
        turns.delete(id);
        send({ type: "result", id, ...outcome });
      });
      turns.set(id, { stop, done });
      return;
    }
    case "abort":
      // After the "run" that came before it has registered its turn.
      await opening;
      return turns.get(message.id)?.stop.abort();
    case "answer":
      return calls.get(message.call)?.(message);
    case "providers":
      return send({ type: "providers", id: message.id, providers: await providers() });
    case "models":
      return send({ type: "models", id: message.id, models: await models(message.provider) });
    case "traits":
      return send({ type: "traits", id: message.id, traits: await traitsOf(message.model, message.proxy) });
  }
}

function hostFor(id: number, signal: AbortSignal): Host {
  function ask(question: (call: number) => FromWorker): Promise<string> {
    signal.throwIfAborted();
    const call = ++lastCall;
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    // An unanswered tool would hang the SDK's stop and dispose.
    const abort = () => reject(new Error("The step was stopped."));
    signal.addEventListener("abort", abort);
    calls.set(call, ({ ok, text }) => (ok ? resolve(text) : reject(new Error(text))));
    send(question(call));
    return promise.finally(() => {
      calls.delete(call);
      signal.removeEventListener("abort", abort);
    });
  }
  return {
    signal,
    progress: (progress) =>
      progress.type === "text" ? sendText(id, progress.text) : send({ type: "progress", id, progress }),
    usage: (usage) => send({ type: "usage", id, usage }),
    runTool: (request, together) => ask((call) => ({ type: "tool", id, call, ...request, together })),
    hear: (text) => ask((call) => ({ type: "hear", id, call, text })),
    approve: (request) => ask((call) => ({ type: "approve", id, call, ...request })),
  };
}

/** Deltas that arrive together cross as one message, so that a fast stream does not flood the extension host. */
function sendText(id: number, text: string): void {
  if (unsentText.size === 0) setImmediate(flushText);
  unsentText.set(id, (unsentText.get(id) ?? "") + text);
}

function flushText(): void {
  for (const [id, text] of unsentText) write({ type: "progress", id, progress: { type: "text", text } });
  unsentText.clear();
}

function send(message: FromWorker): void {
  flushText();
  write(message);
}

function write(message: FromWorker): void {
  if (process.connected) process.send?.(message, undefined, {}, () => {});
}

async function shutDown(): Promise<void> {
  const { core, removeState } = await opening;
  for (const { stop } of turns.values()) stop.abort();
  const sessions = Promise.all([...turns.values()].map(({ done }) => done)).then(() => core.dispose());
  await Promise.race([Promise.allSettled([sessions, closeServers()]), sleep(1500)]);
  flushCompileCache();
  await removeState();
  // The whole group: a server behind `npx` or a shell outlives the child that was asked to end.
  if (process.platform !== "win32") process.kill(-process.pid, "SIGKILL");
  process.exit(0);
}
