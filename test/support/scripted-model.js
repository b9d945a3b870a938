import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { wireFormatOf } from "./wire-formats.js";

/**
 * A model on loopback that says what it is told to. It speaks OpenAI's chat and responses formats, Anthropic's,
 * Gemini's and Ollama's, according to the path that is asked for.
 *
 * A reply is a string, or a function of the request that returns a reply (it may be async), or an object:
 *   text      a string, or an array of the chunks to stream
 *   calls     [{name, input}]; an `input` that is a string is sent as it is, so it can be broken JSON,
 *             and one that is an array of strings is streamed in those pieces (OpenAI chat only);
 *             `extra` is a call's `extra_content` in that format
 *   thought   {text, signature}: reasoning before the rest, in the format's own way
 *   usage     {input, output, cached} tokens; by default a quarter of the bytes
 *   breakOff  end with this in place of the closing event, such as an error in mid-stream
 *   delayMs   a pause before each chunk
 *   cutOff    finish for the reason of the token limit
 *   drop      close the connection before the end
 *   hang      send the text, if any, then nothing; with no text, not even headers
 *   ping      send only keep-alive comments, or this string
 *   status    an HTTP error, with `message` or a whole `body`, and `retryAfter` (seconds or null; by default next to none)
 */
export async function startModel({ port = 0 } = {}) {
  const requests = [];
  let queue = [];
  let fallback;
  let pages = {};
  let callCount = 0;

  const server = createServer(async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => undefined);
    const format = wireFormatOf(incoming.url);
    if (pages[incoming.url]) return response.end(JSON.stringify(pages[incoming.url]));
    if (!raw || !format) return fail(response, { status: 404, message: `No such path: ${incoming.url}` });
    const request = describe(incoming, raw, format);
    request.closed = once(response, "close").then(() => undefined);
    requests.push(request);

    let reply = queue.shift() ?? fallback ?? { status: 400, message: "The scripted model has no reply left." };
    try {
      while (typeof reply === "function") reply = await reply(request);
    } catch (error) {
      reply = { status: 400, message: `The script failed: ${error.stack}` };
    }
    if (typeof reply !== "object") reply = { text: reply };
    if (reply.status) return fail(response, reply);

    const chunks = [reply.text ?? []].flat();
    const calls = (reply.calls ?? []).map(({ name, input = {}, extra }) => ({
      id: `call_${++callCount}`,
      name,
      extra,
      pieces: typeof input === "string" || Array.isArray(input) ? [input].flat() : [JSON.stringify(input)],
    }));
    for (const call of calls) call.json = call.pieces.join("");
    const output = Math.ceil([...chunks, ...calls.map((call) => call.json)].join("").length / 4);
    const usage = reply.usage ?? { input: Math.ceil(raw.length / 4), output };
    if (reply.hang && chunks.length === 0) return;
    const events = format.write({ ...reply, chunks, calls, usage });
    await stream(response, reply.breakOff ? events.with(-1, reply.breakOff) : events, reply);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;

  return {
    origin,
    baseUrl: `${origin}/v1`,
    requests,
    script: (...replies) => void queue.push(...replies),
    /** Answers whenever the queue is empty. */
    respond(reply) {
      fallback = reply;
    },
    /** What the server says about its models, by path, such as Ollama's `/api/show`. */
    describe(byPath) {
      pages = byPath;
    },
    reset() {
      pages = {};
      queue = [];
      fallback = undefined;
      requests.length = 0;
    },
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

function describe(incoming, raw, format) {
  const body = JSON.parse(raw);
  const parts = format.read(body);
  const prompt = parts.prompts[0] ?? "";
  const marker = [...prompt.matchAll(/^TCAF CLINE STEP: (.+)$/gm)].at(-1)?.[1] ?? "";
  const { url, headers } = incoming;
  return {
    ...parts,
    url,
    headers,
    body,
    bytes: raw.length,
    format: format.name,
    prompt,
    marker,
    at: performance.now(),
  };
}

function fail(
  response,
  { status, message = `Scripted HTTP ${status}`, body = { error: { message } }, retryAfter = 0.001 },
) {
  response.writeHead(status, { "content-type": "application/json", ...(retryAfter && { "retry-after": retryAfter }) });
  response.end(JSON.stringify(body));
}

async function stream(response, events, { ping, drop, hang, delayMs }) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  if (ping) {
    const timer = setInterval(() => response.write(ping === true ? ": ping\n\n" : ping), 20);
    response.on("close", () => clearInterval(timer));
    return;
  }
  for (const event of drop || hang ? events.slice(0, -1) : events) {
    if (delayMs) await sleep(delayMs);
    response.write(event);
  }
  if (drop) response.write(": dropped\n\n", () => response.destroy());
  else if (!hang) response.end();
}
