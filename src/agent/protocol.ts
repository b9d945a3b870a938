import * as z from "zod";

const names = z.array(z.string());
const strings = z.record(z.string(), z.string());
const id = z.number();

const mcpServer = z.object({
  transport: z.union([
    z.object({
      type: z.literal("stdio"),
      command: z.string(),
      args: names.optional(),
      cwd: z.string().optional(),
      env: strings.optional(),
    }),
    z.object({ type: z.enum(["sse", "streamableHttp"]), url: z.string(), headers: strings.optional() }),
  ]),
  allowedTools: names.optional(),
  blockedTools: names.optional(),
  readOnlyTools: names.optional(),
  timeoutSeconds: z.number().optional(),
  secrets: names.optional(),
});

const model = z.object({
  provider: z.string(),
  id: z.string(),
  baseUrl: z.string().optional(),
  apiKey: z.string().optional(),
});
const proxy = z.object({ url: z.string(), noProxy: names }).optional();

const turn = z.object({
  sessionId: z.string(),
  resume: z.boolean(),
  keep: z.boolean(),
  model,
  system: z.string(),
  prompt: z.string(),
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      inputSchema: z.record(z.string(), z.unknown()),
      endsRun: z.boolean().optional(),
    }),
  ),
  withoutTools: z.boolean().optional(),
  replySchema: z.record(z.string(), z.unknown()).optional(),
  contextTokens: z.number().optional(),
  replyTokens: z.number().optional(),
  readOnly: z.boolean(),
  policy: z.object({ enabled: names, blocked: names }),
  skills: names,
  mcpServers: z.record(z.string(), mcpServer),
  proxy,
  maxIterations: z.number(),
  stallMs: z.number(),
  /** A connection test: the first failure is the answer. */
  probe: z.boolean().optional(),
  /** The worker answers the request itself. */
  rehearsal: z.boolean().optional(),
});
export type WorkerTurn = z.infer<typeof turn>;

/** `id` names a request of the host's, and `call` one of the worker's. */
export const toWorker = z.discriminatedUnion("type", [
  z.object({ type: z.literal("run"), id, turn }),
  z.object({ type: z.literal("abort"), id }),
  z.object({ type: z.literal("answer"), call: id, ok: z.boolean(), text: z.string() }),
  z.object({ type: z.literal("providers"), id }),
  z.object({ type: z.literal("models"), id, provider: z.string() }),
  z.object({ type: z.literal("traits"), id, model, proxy }),
]);
export type ToWorker = z.infer<typeof toWorker>;

const usage = z.object({
  iterations: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number().optional(),
});
export type Usage = z.infer<typeof usage>;

const fault = z.object({
  kind: z.enum([
    "auth",
    "settings",
    "unreachable",
    "rate-limit",
    "server",
    "context",
    "tools",
    "loop",
    "stall",
    "cut-off",
    "worker",
    "cline_harness_unavailable",
    "other",
  ]),
  message: z.string(),
  characters: z.number().optional(),
});

const progress = z.union([
  z.object({ type: z.enum(["text", "activity", "retry"]), text: z.string() }),
  z.object({
    type: z.literal("called"),
    call: z.object({ name: z.string(), input: z.string(), outcome: z.enum(["made", "declined"]) }),
  }),
  z.object({ type: z.literal("sent"), system: z.string(), tools: names }),
]);

const provider = z.object({
  id: z.string(),
  name: z.string(),
  baseUrl: z.string().optional(),
  needsKey: z.boolean(),
  needsBaseUrl: z.boolean(),
  refused: z.string().optional(),
});

const toolCall = z.object({ name: z.string(), input: z.unknown() });

export const fromWorker = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("progress"), id, progress }),
  z.object({ type: z.literal("usage"), id, usage }),
  toolCall.extend({ type: z.literal("tool"), id, call: id, together: z.array(toolCall).optional() }),
  z.object({ type: z.literal("hear"), id, call: id, text: z.string() }),
  z.object({
    type: z.literal("traits"),
    id,
    traits: z.object({ tools: z.boolean().optional(), contextTokens: z.number().optional() }),
  }),
  z.object({ type: z.literal("approve"), id, call: id, server: z.string(), tool: z.string(), input: z.string() }),
  z.object({ type: z.literal("result"), id, text: z.string(), finishReason: z.string(), fault: fault.optional() }),
  z.object({ type: z.literal("providers"), id, providers: z.array(provider) }),
  z.object({
    type: z.literal("models"),
    id,
    models: z.array(z.object({ id: z.string(), name: z.string().optional() })),
  }),
]);
export type FromWorker = z.infer<typeof fromWorker>;
export type Outcome = Omit<Extract<FromWorker, { type: "result" }>, "type" | "id">;
