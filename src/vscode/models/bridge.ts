import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import * as vscode from "vscode";
import type { Model } from "../../agent/agent.ts";
import { asServerError } from "./editor-errors.ts";
import { deltasOf, EDITOR_PROVIDER, editorModel } from "./editor-models.ts";

type Context = Pick<vscode.ExtensionContext, "subscriptions">;

const apiKey = randomBytes(32).toString("hex");
let origin: Promise<string> | undefined;

/**
 * `vscode.lm` exists only in the extension host. The worker reaches it as it would any OpenAI-compatible server, on
 * loopback, with a key that only it is given.
 */
export async function throughBridge(context: Context, id: string): Promise<Model> {
  await editorModel(id);
  origin ??= listen(context);
  const baseUrl = `${await origin}/${encodeURIComponent(id)}/v1`;
  return { provider: "openai-compatible", id, baseUrl, apiKey, label: `${EDITOR_PROVIDER} · ${id}` };
}

async function listen({ subscriptions }: Context): Promise<string> {
  const server = createServer((request, response) => {
    if (!hasKey(request)) return void response.writeHead(401).end();
    answer(request, response).catch((cause) => {
      const error = asServerError(cause);
      const body = JSON.stringify({ error });
      if (response.headersSent) response.end(`data: ${body}\n\n`);
      // A final error is 400, since other statuses are blamed on a key or an address that the developer never gave.
      else response.writeHead(error.code ?? 400, { "content-type": "application/json" }).end(body);
    });
  });
  subscriptions.push({ dispose: () => server.close().closeAllConnections() });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function hasKey({ headers }: IncomingMessage): boolean {
  const [given, expected] = [Buffer.from(headers.authorization ?? ""), Buffer.from(`Bearer ${apiKey}`)];
  return given.length === expected.length && timingSafeEqual(given, expected);
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const stop = new vscode.CancellationTokenSource();
  response.once("close", () => response.writableEnded || stop.cancel());
  const id = decodeURIComponent(request.url?.split("/")[1] ?? "");
  const model = await editorModel(id);
  if (request.method === "GET")
    return void response.end(JSON.stringify({ data: [{ id, context_length: model.maxInputTokens }] }));

  function send(delta: object, finish_reason?: string) {
    if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  }
  let reason = "stop";
  for await (const delta of deltasOf(model, await json(request), stop.token)) {
    if (delta.tool_calls) reason = "tool_calls";
    send(delta);
  }
  send({}, reason);
  response.end("data: [DONE]\n\n");
}
