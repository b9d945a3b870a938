import { messageOf } from "../errors.ts";
import type { Sendable } from "../text/sendable.ts";
import type { ToolPolicy } from "./policy.ts";

/** A Cline runtime. It never sees the project: whatever touches a file is a `HostTool`. */
export interface Agent {
  /** Starts the worker ahead of need. */
  warm(): void;
  /** Never rejects. On abort it resolves at once, with the finish reason "aborted". */
  run(turn: Turn, io: TurnIo): Promise<TurnResult>;
  /** Deletes the sessions' transcripts. */
  forget(sessionIds: string[]): Promise<void>;
  /** Cline's catalogue, the usual providers first. */
  providers(): Promise<Provider[]>;
  models(provider: string): Promise<ModelName[]>;
  /** Never rejects: what cannot be learned is left out. */
  traits(model: Model, proxy?: HttpProxy): Promise<Traits>;
  /** Sends one short request. Resolves to the fault, if there is one. */
  test(model: Model, proxy?: HttpProxy, signal?: AbortSignal): Promise<Fault | undefined>;
  pid(): number | undefined;
  dispose(): Promise<void>;
}

export interface Provider {
  id: string;
  name: string;
  baseUrl?: string;
  needsKey: boolean;
  /** Its usual environment variable is set. */
  hasKeyVariable?: boolean;
  /** It has no address of its own. */
  needsBaseUrl: boolean;
  /** Why it cannot be used. */
  refused?: string;
}

export interface Model {
  provider: string;
  id: string;
  baseUrl?: string;
  apiKey?: string;
  /** Its name in the record, if `provider` only relays to it, as for the editor's models. */
  label?: string;
  /** The host that Ollama passes its requests on to, such as "ollama.com". */
  remoteHost?: string;
}

export type ModelName = { id: string; name?: string; isRecommended?: boolean; remoteHost?: string };

/** What a model's server or the catalogue says about it. */
export interface Traits {
  tools?: boolean;
  images?: boolean;
  contextTokens?: number;
  /** The server could not yet say what the window is, so it is worth asking again. */
  isGuess?: boolean;
  /** The model's size, as a number of parameters. */
  parameters?: number;
}

export interface HttpProxy {
  url: string;
  noProxy: string[];
}

export interface Turn {
  /** A UUID, chosen by the host. */
  sessionId: string;
  /** A further turn, also after a reload. `system` and `model` may differ from the last turn's. */
  resume: boolean;
  /** More turns may follow. Otherwise nothing of the session is left at the end. */
  keep: boolean;
  model: Model;
  system: Sendable;
  /** How many characters at the start of `system` every session of the task shares. */
  stablePrefix?: number;
  /** The same for every session of the task. A provider sends requests with one key to the same cache. */
  cacheKey?: string;
  prompt: Sendable;
  /** Sent with `prompt`. `data` is base64. */
  images?: { mediaType: string; data: string }[];
  tools: HostTool[];
  /** Sends no tools at all. The policy still applies to `tools`. */
  withoutTools?: boolean;
  /** A JSON schema that binds the reply, where the server can do that. */
  replySchema?: Record<string, unknown>;
  /** For a server that has to be told the size of the window, and that sets a reply no limit of its own. */
  contextTokens?: number;
  replyTokens?: number;
  /** Of the MCP tools, offer only those listed as read-only. */
  readOnly: boolean;
  policy: ToolPolicy;
  /** Absolute directories. */
  skills: string[];
  mcpServers: Record<string, McpServer>;
  proxy?: HttpProxy;
  maxIterations: number;
  stallMs: number;
}

export interface HostTool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  /** A successful call ends the run. A reply's calls of such tools are run once, `together`, and share the result. */
  endsRun?: boolean;
  /** A line such as "Read src/a.ts". Never throws. */
  describe(input: unknown): string;
  /** Never called with arguments that were cut off. Throwing lets the model retry. */
  run(input: unknown, signal: AbortSignal, together?: Call[]): Promise<string>;
}

export interface Call {
  name: string;
  input: unknown;
}

/** A server whose references to secrets and variables are already resolved. */
export interface McpServer {
  transport:
    | { type: "stdio"; command: string; args?: string[]; cwd?: string; env?: Record<string, string> }
    | { type: "sse" | "streamableHttp"; url: string; headers?: Record<string, string> };
  /** Absent means all. */
  allowedTools?: string[];
  blockedTools?: string[];
  /** These run without a click, in every step. */
  readOnlyTools?: string[];
  timeoutSeconds?: number;
  /** What the references resolved to, to be kept out of logs, messages and transcripts. */
  secrets?: string[];
}

export interface TurnIo {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  /** Called after each reply, with all that the turn has used so far. */
  onUsage?(usage: Usage): void;
  /** Every request, also a retry, waits for this. That time does not count as a stall. */
  beforeRequest?(): Promise<void>;
  approve(call: McpCall): Promise<boolean>;
  /** All that is said to the model after the prompt passes through this: tools' results, their errors and remedies. */
  sendable(text: string): Promise<Sendable>;
  /** Called with a reply that called no tool. Any text that it returns is sent to the model, in the same session. */
  hear?(text: string): Promise<string | undefined>;
}

/** `input` is the call's arguments as indented JSON. */
export type McpCall = { server: string; tool: string; input: string };

export type Progress =
  | { type: "text"; text: string }
  | { type: "activity"; text: string }
  | { type: "retry"; text: string }
  /** An MCP call is made, or was declined. */
  | { type: "called"; call: { name: string; input: string; outcome: "made" | "declined" } }
  | { type: "sent"; system: string; tools: string[] };

export interface TurnResult extends Usage {
  text: string;
  finishReason: string;
  fault?: Fault;
}

export interface Usage {
  iterations: number;
  inputTokens: number;
  /** Those of `inputTokens` that the provider read from its cache. */
  cachedTokens?: number;
  outputTokens: number;
  /** US dollars, where the model's price is known. */
  cost?: number;
}

export interface Fault {
  kind: FaultKind;
  message: string;
  /** For "context": the size of the request that did not fit. */
  characters?: number;
}

export type FaultKind =
  | "auth"
  | "settings"
  | "runner"
  | "unreachable"
  | "rate-limit"
  | "server"
  | "context"
  | "tools"
  | "loop"
  | "stall"
  | "cut-off"
  | "worker"
  | "cline_harness_unavailable"
  | "other";

/** An error whose message is ready to show. */
export class FaultError extends Error {
  readonly kind: FaultKind;

  constructor(kind: FaultKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function faultOf(error: unknown): Fault {
  return { kind: error instanceof FaultError ? error.kind : "other", message: messageOf(error) };
}
