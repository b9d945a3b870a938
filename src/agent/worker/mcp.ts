import { isDeepStrictEqual } from "node:util";
import { type AgentTool, createMcpTools } from "@cline/sdk";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { firstChars } from "../../text/cutting.ts";
import { FaultError, type McpServer } from "../agent.ts";
import { offers, policyProblem } from "../policy.ts";
import type { Host, WorkerTurn } from "../protocol.ts";
import type { Redact } from "../redact.ts";
import { type Connection, connect } from "./mcp-connections.ts";
import { rootCause } from "./network.ts";
import { acceptedSchema } from "./tool-schema.ts";
import { jsonIn } from "./wire.ts";

/** The MCP tools that this step offers. A call waits for the developer unless they listed its tool as read-only. */
export async function mcpTools(turn: WorkerTurn, host: Host, redact: Redact): Promise<AgentTool[]> {
  const lists = await Promise.all(
    Object.entries(turn.mcpServers).map(async ([name, server]) => {
      const connection = await connect(name, server, turn.proxy, redact);
      checkNames(name, server, connection);
      return Promise.all(connection.tools.map((tool) => adapt({ name, server, connection, host, redact }, tool)));
    }),
  );
  const all = lists.flat();
  const known = [...all.map(({ tool }) => tool.name), ...turn.tools.map(({ name }) => name)];
  const problem = policyProblem(turn.policy, (name) => !name.includes("__") || known.includes(name));
  if (problem) throw new FaultError("settings", problem);
  return all
    .filter(({ tool, allowed, readOnly }) => allowed && (readOnly || !turn.readOnly) && offers(turn.policy, tool.name))
    .map(({ tool }) => tool);
}

/** A misspelt name in `blockedTools` would leave the real tool on offer. */
function checkNames(name: string, server: McpServer, { tools }: Connection): void {
  const real = tools.map((tool) => tool.name);
  for (const list of ["allowedTools", "blockedTools", "readOnlyTools"] as const) {
    const unknown = server[list]?.find((listed) => !real.includes(listed));
    if (unknown === undefined) continue;
    const message = `The MCP server "${name}" has no tool "${unknown}", which its ${list} names. It has: ${real.join(", ")}. Correct taskContract.mcpServers.`;
    throw new FaultError("settings", message);
  }
}

interface Source {
  name: string;
  server: McpServer;
  connection: Connection;
  host: Host;
  redact: Redact;
}

async function adapt({ name, server, connection, host, redact }: Source, descriptor: Connection["tools"][number]) {
  // A server's own `readOnlyHint` is only its claim.
  const readOnly = server.readOnlyTools?.includes(descriptor.name) ?? false;
  const allowed =
    (server.allowedTools?.includes(descriptor.name) ?? true) && !server.blockedTools?.includes(descriptor.name);

  async function callTool({ arguments: input = {} }: { arguments?: Record<string, unknown> }): Promise<string> {
    const called = (outcome: "made" | "declined") => {
      const call = {
        name: `${name}__${descriptor.name}`,
        input: firstChars(redact(JSON.stringify(input)), 10_000),
        outcome,
      };
      host.onProgress({ type: "called", call });
    };
    const question = { server: name, tool: descriptor.name, input: JSON.stringify(input, null, 2) };
    if (!readOnly && !(await host.approve(question).catch(() => false))) {
      // Stop is no refusal.
      host.signal.throwIfAborted();
      called("declined");
      throw new Error("The developer declined this call. Do not repeat it; go on without it.");
    }
    host.signal.throwIfAborted();
    // Record the call before making it, since a stop or a crash during the call would not undo it.
    called("made");
    host.onProgress({ type: "activity", text: `Call ${descriptor.name} on ${name}` });
    const options = { signal: host.signal, timeout: connection.timeout };
    const result = await connection.client
      .callTool({ name: descriptor.name, arguments: input }, options)
      .catch((error) => {
        const message = redact(`The MCP server "${name}" failed: ${rootCause(error)}`);
        host.onProgress({ type: "activity", text: message });
        throw new Error(message);
      });
    const text = redact(textOf(result));
    if (result.isError) throw new Error(text);
    return text;
  }

  const [tool] = await createMcpTools({
    serverName: name,
    provider: {
      listTools: async () => [{ ...descriptor, inputSchema: acceptedSchema(descriptor.inputSchema) }],
      callTool,
    },
  });
  if (!tool) throw new Error(`Cline did not accept the tool "${descriptor.name}" of the MCP server "${name}".`);
  return { tool, allowed, readOnly };
}

/** A server should repeat its structured content as text, but many give only a summary there. */
function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    return part.type === "resource_link" ? part.uri : `[${part.type} left out]`;
  });
  const repeats = (part: string) => isDeepStrictEqual(jsonIn(part), structuredContent);
  if (structuredContent !== undefined && !parts.some(repeats)) parts.push(JSON.stringify(structuredContent));
  return parts.join("\n") || "Done.";
}
