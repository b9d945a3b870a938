import { limits } from "../../limits.ts";
import { type Fault, FaultError, faultOf } from "../agent.ts";
import type { WorkerTurn } from "../protocol.ts";
import type { Redact } from "../redact.ts";
import { noKey } from "./catalogue.ts";
import { faults, OVERFLOW, type Refusal, refused } from "./faults.ts";
import { fetchThrough, rootCause } from "./network.ts";
import { REFUSES_ADDITIONS, withAdditions } from "./request-body.ts";
import { toolTrouble } from "./signs.ts";

interface Observer {
  /** A request went out, or part of a reply came in. */
  alive(): void;
  retry(why: string): void;
  fail(fault: Fault): void;
}

/** How often the SDK sends a request that keeps being refused. */
const attempts = 4;

/** The SDK retries in silence and reports only a message, so statuses and retries are observed here. */
export function modelFetch(turn: WorkerTurn, redact: Redact, observer: Observer) {
  const send = fetchThrough(turn.proxy);
  let refusal: Refusal | undefined;
  let failures = 0;
  let adds = true;
  let size = 0;

  function failed(why: string, fault: Fault) {
    if (turn.probe || ++failures === attempts) observer.fail(fault);
    else observer.retry(why);
  }

  const observed: typeof fetch = async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const address = url.origin + url.pathname;
    const headers = [...new Headers(init?.headers)].filter(([, value]) => !value.includes(noKey));
    refusal = undefined;
    observer.alive();
    const json = typeof init?.body === "string" ? init.body : undefined;
    const sent = json && adds ? withAdditions(turn, url.pathname, json) : init?.body;
    size = json?.length ?? 0;
    const response = await send(input, { ...init, headers, body: sent }).catch((error) => {
      if (init?.signal?.aborted) throw error;
      const cause = rootCause(error);
      const fault = error instanceof FaultError ? faultOf(error) : faults.unreachable(url.origin, cause, turn.proxy);
      // Waiting through the SDK's back-off would not bring up a server that is not there.
      if (/ECONNRESET|EPIPE|other side closed/.test(cause))
        failed("The connection broke before the reply began.", fault);
      else observer.fail(fault);
      throw error;
    });

    const { status } = response;
    if (response.ok) {
      if (response.headers.get("content-type")?.startsWith("text/html")) observer.fail(faults.webPage(address));
      return new Response(response.body?.pipeThrough(watchForProgress(observer)), {
        status,
        headers: [...response.headers],
      });
    }
    // Providers quote a wrong key in their error, and the SDK passes that on.
    const body = redact(await response.text());
    refusal = { status, address, body };
    // The prompt asks for the same in words. Ollama's additions are what stops it from cutting, so they stay.
    if (sent !== init?.body && turn.model.provider !== "ollama" && REFUSES_ADDITIONS.test(body)) {
      adds = false;
      return observed(input, init);
    }
    const trouble = turn.tools.length > 0 && toolTrouble(body);
    if (trouble) observer.fail(faults.tools[trouble]);
    else if (OVERFLOW.test(body) && status !== 429) observer.fail(faults.context);
    else if ([408, 409, 429].includes(status) || status >= 500) {
      failed(
        `${status === 429 ? "The provider's rate limit was reached" : "The server failed"} (HTTP ${status}).`,
        refused(turn, refusal),
      );
    }
    return new Response(body, { status, headers: [...response.headers] });
  };

  return {
    fetch: observed,
    lastRefusal: () => refusal,
    lastSize: () => size,
    reset() {
      failures = 0;
    },
  };
}

/** The SDK is silent while a call's arguments stream, which for a large file on a slow model takes many minutes. */
function watchForProgress({ alive, fail }: Observer): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  let last = "";
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      for (const line of decoder.decode(chunk).split("\n")) {
        // A provider wraps each few characters in a few hundred of its own.
        size += Math.max(1, line.length - 400);
        // Keep-alives are comments, ping events, or one empty delta over and over.
        if (line === last || /^(\s*$|:|event:|id:|data: ?\{ ?"type": ?"(ping|keepalive)")/.test(line)) continue;
        last = line;
        alive();
      }
      if (size <= limits.streamBytes) return controller.enqueue(chunk);
      fail(faults.endless);
      controller.terminate();
    },
  });
}
