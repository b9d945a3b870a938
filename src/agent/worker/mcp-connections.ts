import { homedir } from "node:os";
import {
  Client,
  ProtocolError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { firstChars, lastChars } from "../../text/cutting.ts";
import { FaultError, type HttpProxy, type McpServer } from "../agent.ts";
import type { WorkerTurn } from "../protocol.ts";
import type { Redact } from "../redact.ts";
import { fetchThrough, rootCause } from "./network.ts";

export interface Connection {
  client: Client;
  tools: Tool[];
  timeout: number;
}

interface Link {
  client: Client;
  connected: Promise<void>;
  stderr(): string;
}

/** Servers stay up between steps, since one behind `npx` takes seconds to start. */
const links = new Map<string, Link>();
/** Turns that start together share one attempt to connect, or each would close what another has just opened. */
const attempts = new Map<string, Promise<Connection>>();
/** The servers of each running turn. */
const inUse = new Set<string[]>();

/** Two running turns can have different settings for one name, and then each has its own server. */
const keyOf = (name: string, { transport }: McpServer, proxy?: HttpProxy) => JSON.stringify([name, transport, proxy]);
const timeoutOf = (server: McpServer) => (server.timeoutSeconds ?? 60) * 1000;

/** Keeps a turn's servers open until the returned function is called. Closes those that no running turn uses. */
export function keepServers({ mcpServers, proxy }: WorkerTurn): () => void {
  const keys = Object.entries(mcpServers).map(([name, server]) => keyOf(name, server, proxy));
  inUse.add(keys);
  void closeServers([...inUse].flat());
  return () => void inUse.delete(keys);
}

export async function connect(
  name: string,
  server: McpServer,
  proxy: HttpProxy | undefined,
  redact: Redact,
): Promise<Connection> {
  const key = keyOf(name, server, proxy);
  const attempt = attempts.get(key) ?? reach(name, server, proxy, redact).finally(() => attempts.delete(key));
  attempts.set(key, attempt);
  return { ...(await attempt), timeout: timeoutOf(server) };
}

/**
 * Connects with the MCP SDK's own client. Cline's hands a stdio server the whole environment, keys included, and on
 * Windows passes its arguments through a shell unquoted.
 */
async function reach(
  name: string,
  server: McpServer,
  proxy: HttpProxy | undefined,
  redact: Redact,
  // To ask a stdio server for its protocol revisions, we must start it twice. So ask only if it refuses the older ones.
  negotiates = server.transport.type === "streamableHttp",
): Promise<Connection> {
  const timeout = timeoutOf(server);
  const key = keyOf(name, server, proxy);
  const earlier = links.get(key);
  if (earlier) {
    const tools = await listTools(earlier, timeout).catch(() => undefined);
    if (tools) return { client: earlier.client, tools, timeout };
  }
  void close(key);

  const link = open(server, proxy, timeout, negotiates);
  links.set(key, link);
  try {
    return { client: link.client, tools: await listTools(link, timeout), timeout };
  } catch (error) {
    void close(key);
    // A server that speaks only the newer revisions may refuse `initialize` with any error code.
    if (error instanceof ProtocolError && !negotiates) return reach(name, server, proxy, redact, true);
    const printed = lastChars(redact(link.stderr()).trim(), 400);
    const cause = `${firstChars(redact(rootCause(error)), 400)}${printed && `; it printed: ${printed}`}`;
    const next = 'Check its entry in taskContract.mcpServers, or set "disabled": true there.';
    throw new FaultError("settings", `The MCP server "${name}" is not available (${cause}). ${next}`);
  }
}

/** Closes all servers but those with these keys. */
export async function closeServers(except: string[] = []): Promise<void> {
  await Promise.all([...links.keys()].filter((key) => !except.includes(key)).map(close));
}

async function close(key: string): Promise<void> {
  const link = links.get(key);
  links.delete(key);
  await link?.client.close().catch(() => {});
}

function open({ transport: settings }: McpServer, proxy: HttpProxy | undefined, timeout: number, negotiates: boolean) {
  let stderr = "";
  let transport: Transport;
  if (settings.type === "stdio") {
    // It inherits only PATH, HOME and the like.
    const stdio = new StdioClientTransport({ ...settings, cwd: settings.cwd ?? homedir(), stderr: "pipe" });
    stdio.stderr?.on("data", (chunk) => {
      stderr = (stderr + chunk).slice(-16_000);
    });
    transport = stdio;
  } else {
    const Http = settings.type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
    transport = new Http(new URL(settings.url), {
      fetch: fetchThrough(proxy),
      requestInit: { headers: settings.headers },
    });
  }
  const client = new Client(
    { name: "task-contract", version: "1" },
    { versionNegotiation: { mode: negotiates ? "auto" : "legacy" } },
  );
  const { promise: connected, resolve, reject } = Promise.withResolvers<void>();
  // The client's own limit does not cover an SSE stream that never names its endpoint.
  const timer = setTimeout(() => reject(new Error(`no answer in ${timeout / 1000} seconds`)), timeout);
  void client
    .connect(transport, { timeout })
    .then(resolve, reject)
    .finally(() => clearTimeout(timer));
  return { client, connected, stderr: () => stderr };
}

async function listTools({ client, connected }: Link, timeout: number): Promise<Tool[]> {
  await connected;
  // A list from the cache would hide that the server has died.
  return (await client.listTools(undefined, { timeout, cacheMode: "refresh" })).tools;
}
