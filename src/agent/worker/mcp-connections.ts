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
import { FaultError, type HttpProxy, type McpServer } from "../agent.ts";
import type { Redact } from "../redact.ts";
import { fetchThrough, rootCause } from "./network.ts";

export interface Connection {
  client: Client;
  tools: Tool[];
  timeout: number;
}

interface Link {
  settings: string;
  client: Client;
  connected: Promise<void>;
  stderr(): string;
}

/** Servers stay up between steps, since one behind `npx` takes seconds to start. */
const links = new Map<string, Link>();

/**
 * Connects with the MCP SDK's own client. Cline's hands a stdio server the whole environment, keys included, and on
 * Windows passes its arguments through a shell unquoted.
 */
export async function connect(
  name: string,
  server: McpServer,
  proxy: HttpProxy | undefined,
  redact: Redact,
  // To ask a stdio server for its protocol revisions, we must start it twice. So ask only if it refuses the older ones.
  negotiates = server.transport.type === "streamableHttp",
): Promise<Connection> {
  const timeout = (server.timeoutSeconds ?? 60) * 1000;
  const settings = JSON.stringify([server.transport, proxy]);
  const earlier = links.get(name);
  if (earlier?.settings === settings) {
    const tools = await listTools(earlier, timeout).catch(() => undefined);
    if (tools) return { client: earlier.client, tools, timeout };
  }
  void close(name);

  const link = { settings, ...open(server, proxy, timeout, negotiates) };
  links.set(name, link);
  try {
    return { client: link.client, tools: await listTools(link, timeout), timeout };
  } catch (error) {
    void close(name);
    // A server that speaks only the newer revisions may refuse `initialize` with any error code.
    if (error instanceof ProtocolError && !negotiates) return connect(name, server, proxy, redact, true);
    const printed = redact(link.stderr()).trim().slice(-400);
    const cause = `${redact(rootCause(error)).slice(0, 400)}${printed && `; it printed: ${printed}`}`;
    const next = 'Check its entry in taskContract.mcpServers, or set "disabled": true there.';
    throw new FaultError("settings", `The MCP server "${name}" is not available (${cause}). ${next}`);
  }
}

/** Closes all servers but the named ones. */
export async function closeServers(except: string[] = []): Promise<void> {
  await Promise.all([...links.keys()].filter((name) => !except.includes(name)).map(close));
}

async function close(name: string): Promise<void> {
  const link = links.get(name);
  links.delete(name);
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
