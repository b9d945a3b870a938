import { randomUUID } from "node:crypto";
import type { Agent, Turn, TurnIo, TurnResult } from "./agent.ts";
import { faultOf } from "./fault.ts";
import { hostTurn } from "./host-turn.ts";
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
  const lastOfSession = new Map<string, Promise<unknown>>();
  let current: WorkerProcess | undefined;
  let idleTimer: NodeJS.Timeout | undefined;
  let users = 0;
  let lastId = 0;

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

  async function withWorker<T>(use: (worker: WorkerProcess, id: number) => Promise<T>): Promise<T> {
    users++;
    clearTimeout(idleTimer);
    try {
      return await use(worker(), ++lastId);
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
    const next = (lastOfSession.get(sessionId) ?? Promise.resolve()).then(work, work);
    lastOfSession.set(sessionId, next);
    return next.finally(() => lastOfSession.get(sessionId) === next && lastOfSession.delete(sessionId));
  }

  async function run(turn: Turn & { probe?: boolean }, io: TurnIo): Promise<TurnResult> {
    for (const secret of secretsOf(turn)) secrets.add(secret);
    const signal = AbortSignal.any([io.signal, disposal.signal]);
    const result = await hostTurn(turn, { ...io, signal }, (use) => inOrder(turn.sessionId, () => withWorker(use)));
    const { finishReason, iterations, inputTokens, outputTokens, fault } = result;
    log(
      `Session ${turn.sessionId} on ${turn.model.provider} · ${turn.model.id}: ${finishReason}, ${iterations} iterations, ` +
        `${inputTokens} tokens in, ${outputTokens} out${fault ? `; ${fault.kind}: ${fault.message}` : ""}`,
    );
    return result;
  }

  /** The SDK loads and compiles much of itself during its first session, which would delay the developer's. */
  async function rehearse(): Promise<void> {
    const turn = { ...probe, sessionId: randomUUID(), model: cannedModel, rehearsal: true };
    const { fault } = await hostTurn(turn, { ...unattended, signal: disposal.signal }, withWorker);
    if (!disposal.signal.aborted)
      log(fault ? `The worker's rehearsal failed: ${fault.message}` : "The worker is warm.");
  }

  return {
    run,
    warm() {
      const isNew = !current;
      withWorker(async () => isNew && rehearse()).catch((error) => log(faultOf(error).message));
    },
    async forget(sessionIds) {
      await Promise.all(sessionIds.map((id) => inOrder(id, () => deleteTranscript(stateDir, id))));
    },
    providers: () =>
      withWorker((worker, id) =>
        worker.request({ type: "providers", id }, (reply) =>
          reply.type === "providers" ? reply.providers : undefined,
        ),
      ),
    models: (provider) =>
      withWorker((worker, id) =>
        worker.request({ type: "models", id, provider }, (reply) =>
          reply.type === "models" ? reply.models : undefined,
        ),
      ),
    traits: (model, proxy) =>
      withWorker((worker, id) =>
        worker.request({ type: "traits", id, model, proxy }, (reply) =>
          reply.type === "traits" ? reply.traits : undefined,
        ),
      ).catch(() => ({})),
    async test(model, proxy, signal = disposal.signal) {
      const turn = { ...probe, sessionId: randomUUID(), model, proxy };
      const { fault, finishReason } = await run(turn, { ...unattended, signal });
      return fault?.message ?? (finishReason === "aborted" ? "The test was stopped." : undefined);
    },
    pid: () => current?.pid,
    async dispose() {
      disposal.abort();
      current = undefined;
      await Promise.all([...living].map((worker) => worker.stop()));
    },
  };
}

const unattended = { onProgress() {}, approve: async () => false };

const cannedModel = { provider: "openai-compatible", id: "canned", baseUrl: "http://canned.invalid" };

const probe = {
  probe: true,
  resume: false,
  keep: false,
  system: "This is a connection test.",
  prompt: "Reply with the word OK.",
  tools: [],
  readOnly: true,
  policy: { enabled: [], blocked: [] },
  skills: [],
  mcpServers: {},
  maxIterations: 1,
  stallMs: 120_000,
};
