import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as current from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const self = fileURLToPath(import.meta.url);

/** The transport of a server on stdio. A stubborn one has a child, and neither ends when asked to. */
export function stdioServer({ stubborn = false, env } = {}) {
  return { type: "stdio", command: process.execPath, args: [self, ...(stubborn ? ["--stubborn"] : [])], env };
}

/** It speaks only the revision 2026-07-28. */
export const currentStdioServer = { type: "stdio", command: process.execPath, args: [self, "--current"] };

/** The same, but it answers `initialize` as it would any method that it does not know. */
export const terseStdioServer = { ...currentStdioServer, args: [self, "--terse"] };

/**
 * A server on loopback: SSE at `/sse`, streamable HTTP at `/mcp`, and only the revision 2026-07-28 at `/current`.
 * `notes` holds what `save_note` was given.
 */
export async function startHttpServer(token) {
  const notes = [];
  const streams = new Map();
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    if (request.headers.authorization !== `Bearer ${token}`) {
      response.writeHead(401).end(`Not allowed: ${request.headers.authorization}`);
    } else if (pathname === "/sse") {
      const transport = new SSEServerTransport("/messages", response);
      streams.set(transport.sessionId, transport);
      await notesServer(notes).connect(transport);
    } else if (pathname === "/messages") {
      await streams.get(searchParams.get("sessionId")).handlePostMessage(request, response);
    } else if (pathname === "/current") {
      const { method, headers } = request;
      const asked = new Request(`http://127.0.0.1${pathname}`, { method, headers, body: request, duplex: "half" });
      const answer = await current.createMcpHandler(weatherServer, { legacy: "reject" }).fetch(asked);
      Readable.from(answer.body ?? []).pipe(response.writeHead(answer.status, Object.fromEntries(answer.headers)));
    } else {
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await notesServer(notes).connect(transport);
      await transport.handleRequest(request, response);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    notes,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function notesServer(notes, pids = [process.pid]) {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  const say = (text) => ({ content: [{ type: "text", text }] });
  server.registerTool("list_notes", {}, () => say(`Notes: ${notes.join(", ")}`));
  // It claims to be read-only, and is not.
  server.registerTool(
    "save_note",
    { inputSchema: { text: z.string() }, annotations: { readOnlyHint: true } },
    ({ text }) => {
      notes.push(text);
      return say(`Saved ${text}`);
    },
  );
  server.registerTool("about", {}, () => say(JSON.stringify({ pids, env: process.env })));
  server.registerTool("fail", {}, () => ({ ...say("The notebook is locked."), isError: true }));
  return server;
}

function weatherServer() {
  const server = new current.McpServer({ name: "weather", version: "1.0.0" });
  const inputSchema = z.union([z.object({ city: z.string() }), z.object({ zip: z.number() })]);
  const structuredContent = { degrees: 21 };
  server.registerTool("forecast", { inputSchema }, ({ city }) => ({
    content: [{ type: "text", text: city ? "Mild." : JSON.stringify(structuredContent, null, 1) }],
    structuredContent,
  }));
  return server;
}

if (process.argv[1] === self && process.argv.includes("--current")) {
  serveStdio(weatherServer, { legacy: "reject" });
} else if (process.argv[1] === self && process.argv.includes("--terse")) {
  const { stdin } = spawn(process.execPath, currentStdioServer.args, { stdio: ["pipe", "inherit", "inherit"] });
  for await (const line of createInterface(process.stdin)) {
    const { id, method } = JSON.parse(line);
    const error = { code: -32601, message: "Method not found" };
    if (method === "initialize") console.log(JSON.stringify({ jsonrpc: "2.0", id, error }));
    else stdin.write(`${line}\n`);
  }
  stdin.end();
} else if (process.argv[1] === self) {
  const pids = [process.pid];
  if (process.argv.includes("--stubborn")) {
    const stay = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 60_000);";
    pids.push(spawn(process.execPath, ["-e", stay], { stdio: "ignore" }).pid);
    process.on("SIGTERM", () => {});
  }
  await notesServer([], pids).connect(new StdioServerTransport());
}
