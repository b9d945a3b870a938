import { randomUUID } from "node:crypto";
import pLimit, { type LimitFunction } from "p-limit";
import type { RequestType } from "vscode-jsonrpc/node";
import { messageOf } from "../errors.ts";
import type { Sendable } from "../text/sendable.ts";
import type { Agent, Turn, TurnIo, TurnResult } from "./agent.ts";
import { hostTurn } from "./host-turn.ts";
import { toWorker } from "./protocol.ts";
import { redactor, secretsOf } from "./redact.ts";
import { deleteTranscript } from "./transcripts.ts";
import { startWorker, type WorkerProcess } from "./worker-process.ts";

export interface AgentOptions {
  /** The built `dist/worker.cjs`. */
  workerPath: string;
  /** May be shared by several windows. */
  stateDir: string;
  log(line: string): void;
  /** How long an unused worker stays. */
  idleMs?: number;
}

/** Starts no process until one is needed, and a new one whenever the last has gone. */
export function createAgent({ workerPath, stateDir, idleMs = 15 * 60_000, ...options }: AgentOptions): Agent {
  const secrets = new Set<string>();
  const log = (line: string) => options.log(redactor(secrets)(line));
  const disposal = new AbortController();
  const living = new Set<WorkerProcess>();
  const queues = new Map<string, LimitFunction>();
  let current: WorkerProcess | undefined;
  let idleTimer: NodeJS.Timeout | undefined;
  let users = 0;

  function worker(): WorkerProcess {
    if (disposal.signal.aborted) throw new Error("Task Contract is shutting down.");
    if (current) return current;
    const started = startWorker(workerPath, stateDir, log);
    living.add(started);
    void started.ended.then(() => {
      living.delete(started);
      if (current === started) current = undefined;
    });
    current = started;
    return started;
  }

  async function withWorker<T>(use: (worker: WorkerProcess) => Promise<T>): Promise<T> {
    users++;
    clearTimeout(idleTimer);
    try {
      return await use(worker());
    } finally {
      if (--users === 0) idleTimer = setTimeout(retire, idleMs).unref();
    }
  }

  function retire() {
    void current?.stop();
    current = undefined;
  }

  /** A stopped turn is still winding down in the worker when its caller moves on. */
  function inOrder<T>(sessionId: string, work: () => Promise<T>): Promise<T> {
    const queue = queues.get(sessionId) ?? pLimit(1);
    queues.set(sessionId, queue);
    return queue(() => work().finally(() => queue.pendingCount === 0 && queues.delete(sessionId)));
  }

  async function run(turn: Turn & { probe?: boolean }, io: TurnIo): Promise<TurnResult> {
    for (const secret of secretsOf(turn)) secrets.add(secret);
    const signal = AbortSignal.any([io.signal, disposal.signal]);
    const result = await hostTurn(turn, { ...io, signal }, (sent, host) =>
      inOrder(turn.sessionId, () => withWorker((worker) => worker.run(sent, host))),
    );
    const { finishReason, iterations, inputTokens, outputTokens, fault } = result;
    log(
      `Session ${turn.sessionId} on ${turn.model.provider} · ${turn.model.id}: ${finishReason}, ${iterations} iterations, ` +
        `${inputTokens} tokens in, ${outputTokens} out${fault ? `; ${fault.kind}: ${fault.message}` : ""}`,
    );
    return result;
  }

  const ask = <P, R>(type: RequestType<P, R, void>, params: P) => withWorker((worker) => worker.ask(type, params));

  return {
    run,
    warm: () => void withWorker(async () => {}).catch((error) => log(messageOf(error))),
    async forget(sessionIds) {
      await Promise.all(sessionIds.map((id) => inOrder(id, () => deleteTranscript(stateDir, id))));
    },
    providers: () => ask(toWorker.providers, {}),
    models: (provider) => ask(toWorker.models, { provider }),
    traits: (model, proxy) => ask(toWorker.traits, { model, proxy }).catch(() => ({})),
    async test(model, proxy, signal = disposal.signal) {
      const turn = { ...probe, sessionId: randomUUID(), model, proxy };
      const { fault, finishReason } = await run(turn, {
        signal,
        onProgress() {},
        approve: async () => false,
        sendable: async (text) => text as Sendable,
      });
      return finishReason === "aborted" ? { kind: "other", message: "The test was stopped." } : fault;
    },
    pid: () => current?.pid,
    async dispose() {
      disposal.abort();
      current = undefined;
      await Promise.all([...living].map((worker) => worker.stop()));
    },
  };
}

/** This fixed text holds no keys and nothing from the project, so it is safe to send. */
const probe = {
  probe: true,
  resume: false,
  keep: false,
  system: "This is a connection test." as Sendable,
  prompt: "Reply with the word OK." as Sendable,
  tools: [],
  readOnly: true,
  policy: { enabled: [], blocked: [] },
  skills: [],
  mcpServers: {},
  maxIterations: 1,
  stallMs: 120_000,
};
