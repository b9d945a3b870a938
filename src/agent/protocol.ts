import { NotificationType, NotificationType0, RequestType } from "vscode-jsonrpc/node";
import type {
  Call,
  HostTool,
  HttpProxy,
  McpCall,
  Model,
  ModelName,
  Progress,
  Provider,
  Traits,
  Turn,
  TurnIo,
  TurnResult,
  Usage,
} from "./agent.ts";

/** How a turn ended. Its usage is reported separately, while it runs. */
export type TurnEnd = Omit<TurnResult, keyof Usage>;

export interface WorkerTurn extends Omit<Turn, "tools"> {
  tools: Omit<HostTool, "describe" | "run">[];
  /** A connection test: the first failure is the answer. */
  probe?: boolean;
}

/** What a turn in the worker needs of the extension host. */
export interface Host extends Omit<TurnIo, "hear" | "sendable"> {
  /** For what the worker reads itself: skills, and the answers of MCP servers. */
  sendable(text: string): Promise<string>;
  onUsage(usage: Usage): void;
  beforeRequest(): Promise<void>;
  runTool(call: Call, together?: Call[]): Promise<string>;
  /** Resolves to what the model is to be told next, or to "". */
  hear(text: string): Promise<string>;
}

export const toWorker = {
  run: new RequestType<WorkerTurn, TurnEnd, void>("run"),
  providers: new RequestType<object, Provider[], void>("providers"),
  models: new RequestType<{ provider: string }, ModelName[], void>("models"),
  traits: new RequestType<{ model: Model; proxy?: HttpProxy }, Traits, void>("traits"),
};

/** A session runs one turn at a time, so its id names the turn. */
type InTurn<Fields> = Fields & { sessionId: string };

export const toHost = {
  ready: new NotificationType0("ready"),
  progress: new NotificationType<InTurn<{ progress: Progress }>>("progress"),
  usage: new NotificationType<InTurn<{ usage: Usage }>>("usage"),
  beforeRequest: new RequestType<InTurn<object>, void, void>("beforeRequest"),
  runTool: new RequestType<InTurn<{ call: Call; together?: Call[] }>, string, void>("runTool"),
  hear: new RequestType<InTurn<{ text: string }>, string, void>("hear"),
  sendable: new RequestType<InTurn<{ text: string }>, string, void>("sendable"),
  approve: new RequestType<InTurn<{ call: McpCall }>, boolean, void>("approve"),
};

/** Rejects on abort, without waiting for the other process. */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(new Error("The step was stopped."));
    if (signal.aborted) return abort();
    signal.addEventListener("abort", abort);
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}
