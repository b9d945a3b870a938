import { type ChildProcess, fork } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { FaultError } from "./fault.ts";
import { type FromWorker, fromWorker, type ToWorker } from "./protocol.ts";

export interface WorkerProcess {
  pid: number | undefined;
  /** Sends a request. `listen` gets its messages, and returns the answer once it has one. Rejects if the worker dies. */
  request<T>(message: Extract<ToWorker, { id: number }>, listen: (message: FromWorker) => T | undefined): Promise<T>;
  send(message: ToWorker): void;
  /** Resolves when the worker and whatever it started are gone. */
  stop(): Promise<void>;
  ended: Promise<unknown>;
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
  const ready = Promise.withResolvers<void>();
  const ended = Promise.withResolvers<FaultError>();
  const requests = new Map<number, { listen(message: FromWorker): void; reject(error: Error): void }>();
  let started = false;

  if (child.stderr) createInterface(child.stderr).on("line", log);
  child.on("message", (raw) => {
    const { data: message, error } = fromWorker.safeParse(raw);
    if (!message) {
      log(`The worker sent a malformed message: ${error.message}`);
      kill(child);
    } else if (message.type === "ready") {
      started = true;
      ready.resolve();
    } else requests.get(message.id)?.listen(message);
  });
  const end = (how: string) => {
    kill(child);
    const fault = started
      ? new FaultError("worker", `The Cline worker stopped unexpectedly (${how}). Try again: a new one will start.`)
      : unavailable(`its worker did not start (${how}); the Task Contract log has the details. ${reinstall}`);
    for (const request of requests.values()) request.reject(fault);
    ended.resolve(fault);
  };
  child.on("error", (error) => end(error.message));
  child.on("exit", (code, signal) => end(signal ?? `exit code ${code}`));

  // A failed send means that the worker is dying, which "exit" reports.
  const send = (message: ToWorker) => void ready.promise.then(() => child.send(message, () => {}));
  return {
    pid: child.pid,
    ended: ended.promise,
    send,
    request<T>(message: Extract<ToWorker, { id: number }>, listen: (message: FromWorker) => T | undefined) {
      const { promise, resolve, reject } = Promise.withResolvers<T>();
      requests.set(message.id, {
        reject,
        listen(reply) {
          const answer = listen(reply);
          if (answer !== undefined) resolve(answer);
        },
      });
      send(message);
      return promise.finally(() => requests.delete(message.id));
    },
    async stop() {
      if (child.connected) child.disconnect();
      const timer = setTimeout(() => kill(child), shutdownMs);
      await ended.promise;
      clearTimeout(timer);
    },
  };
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
