import { type ChildProcess, fork } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import {
  type CancellationToken,
  CancellationTokenSource,
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
  type RequestParam,
  type RequestType,
  ResponseError,
} from "vscode-jsonrpc/node";
import { messageOf } from "../errors.ts";
import { FaultError } from "./agent.ts";
import { type Host, type TurnEnd, toHost, toWorker, type WorkerTurn } from "./protocol.ts";

export interface WorkerProcess {
  pid: number | undefined;
  /** Rejects with a `FaultError` if the worker dies. */
  ask<P, R>(type: RequestType<P, R, void>, params: P): Promise<R>;
  /** After an abort, it still waits for the worker to wind the turn down. */
  run(turn: WorkerTurn, host: Host): Promise<TurnEnd>;
  /** Resolves when the worker and whatever it started are gone. */
  stop(): Promise<void>;
  ended: Promise<void>;
}

const shutdownMs = 3000;

export function startWorker(workerPath: string, stateDir: string, log: (line: string) => void): WorkerProcess {
  if (Number.parseInt(process.versions.node, 10) < 22) {
    throw unavailable(
      `it needs Node 22, and this editor has ${process.versions.node}. Update to VS Code 1.105 or later.`,
    );
  }
  if (!existsSync(workerPath)) throw unavailable(`${workerPath} is missing. ${reinstall}`);

  const child = fork(resolve(workerPath), [resolve(stateDir)], {
    cwd: dirname(workerPath),
    env: workerEnvironment(),
    // A small young generation keeps the process lighter.
    execArgv: ["--max-semi-space-size=4", "--disable-warning=ExperimentalWarning"],
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "advanced",
    // Its own process group, so that MCP servers end with it. Windows ties a child that is not detached to its parent.
    detached: process.platform !== "win32",
  });
  const logger = { error: log, warn: log, info: log, log };
  const connection = createMessageConnection(new IPCMessageReader(child), new IPCMessageWriter(child), logger);
  const hosts = new Map<string, Host>();
  const ended = Promise.withResolvers<void>();
  let started = false;
  let death: FaultError | undefined;

  serve(connection, hosts);
  connection.onNotification(toHost.ready, () => {
    started = true;
    log("The worker is warm.");
  });
  connection.listen();
  if (child.stderr) createInterface(child.stderr).on("line", log);
  child.on("error", (error) => end(error.message));
  child.on("exit", (code, signal) => end(signal ?? `exit code ${code}`));

  function end(how: string) {
    kill(child);
    death = started
      ? new FaultError("worker", `The Cline worker stopped unexpectedly (${how}). Try again: a new one will start.`)
      : unavailable(`its worker did not start (${how}); the Task Contract log has the details. ${reinstall}`);
    connection.dispose();
    ended.resolve();
  }

  async function ask<P, R>(type: RequestType<P, R, void>, params: P, token?: CancellationToken): Promise<R> {
    try {
      return await connection.sendRequest(type, params as RequestParam<P>, token);
    } catch (error) {
      throw death ?? error;
    }
  }

  return {
    pid: child.pid,
    ended: ended.promise,
    ask,
    async run(turn, host) {
      host.signal.throwIfAborted();
      const cancellation = new CancellationTokenSource();
      host.signal.addEventListener("abort", () => cancellation.cancel());
      hosts.set(turn.sessionId, host);
      return ask(toWorker.run, turn, cancellation.token).finally(() => hosts.delete(turn.sessionId));
    },
    async stop() {
      if (child.connected) child.disconnect();
      const timer = setTimeout(() => kill(child), shutdownMs);
      await ended.promise;
      clearTimeout(timer);
    },
  };
}

/** Hands the worker's messages to the turn that they name, unless that was stopped. */
function serve(connection: MessageConnection, hosts: Map<string, Host>): void {
  function hostOf(sessionId: string): Host | undefined {
    const host = hosts.get(sessionId);
    return host?.signal.aborted ? undefined : host;
  }
  async function answer<T>(sessionId: string, work: (host: Host) => Promise<T>): Promise<T> {
    try {
      const host = hostOf(sessionId);
      if (!host) throw new Error("The step was stopped.");
      return await work(host);
    } catch (error) {
      // The model reads this message, and the library would put its own words before any other error's.
      throw new ResponseError(0, messageOf(error));
    }
  }
  connection.onNotification(toHost.progress, ({ sessionId, progress }) => hostOf(sessionId)?.onProgress(progress));
  connection.onNotification(toHost.usage, ({ sessionId, usage }) => hostOf(sessionId)?.onUsage(usage));
  connection.onRequest(toHost.beforeRequest, ({ sessionId }) => answer(sessionId, (host) => host.beforeRequest()));
  connection.onRequest(toHost.hear, ({ sessionId, text }) => answer(sessionId, (host) => host.hear(text)));
  connection.onRequest(toHost.sendable, ({ sessionId, text }) => answer(sessionId, (host) => host.sendable(text)));
  connection.onRequest(toHost.approve, ({ sessionId, call }) => answer(sessionId, (host) => host.approve(call)));
  connection.onRequest(toHost.runTool, ({ sessionId, call, together }) =>
    answer(sessionId, (host) => host.runTool(call, together)),
  );
}

function workerEnvironment(): NodeJS.ProcessEnv {
  // CLINE_DATA_DIR and its siblings would lead the SDK to the user's own Cline data, and OTEL_* to a collector.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CLINE_|OTEL_|NODE_OPTIONS$)/i.test(name));
  return {
    NODE_USE_SYSTEM_CA: "1",
    ...Object.fromEntries(inherited),
    CLINE_API_KEY: process.env.CLINE_API_KEY,
    ELECTRON_RUN_AS_NODE: "1",
  };
}

function kill(child: ChildProcess): void {
  if (child.pid === undefined) return;
  try {
    if (process.platform === "win32") child.kill();
    else process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is empty already.
  }
}

const reinstall = "Reinstall the extension, or in a checkout run `npm run build`.";

function unavailable(why: string): FaultError {
  return new FaultError("cline_harness_unavailable", `Cline cannot run (cline_harness_unavailable): ${why}`);
}
