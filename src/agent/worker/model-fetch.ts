import { FaultError, faultOf } from "../agent.ts";
import type { WorkerTurn } from "../protocol.ts";
import type { Redact } from "../redact.ts";
import { markForCache, REFUSES_CACHING } from "./caching.ts";
import { noKey } from "./catalogue.ts";
import { faults, type Setback } from "./faults.ts";
import { fetchThrough, rootCause } from "./network.ts";
import { keepReasoning } from "./reasoning.ts";
import { failureIn, refused } from "./refusals.ts";
import { watchReply } from "./reply-stream.ts";
import { bindings, corrections, REFUSES_BINDINGS } from "./request-body.ts";
import { type Format, formatOf, type Wire } from "./wire.ts";

interface Observer {
  /** Resolves when a request may go out. */
  beforeRequest(): Promise<void>;
  /** A request went out, or part of a reply came in. */
  alive(): void;
  /** Ends the SDK's run. */
  fail(setback: Setback): void;
}

/** The SDK retries in silence and reports only a message, so requests and replies are observed here. */
export function modelFetch(turn: WorkerTurn, redact: Redact, observer: Observer) {
  const send = fetchThrough(turn.proxy);
  const reasoning = keepReasoning();
  let refusal: Setback | undefined;
  let binds = turn.withoutTools;
  let marks = true;
  let last: string | undefined;
  let size = 0;

  function completed(format: Format, json: string): string {
    const body: Wire = JSON.parse(json);
    reasoning.restore(format, body);
    Object.assign(body, corrections(turn, format, body));
    if (marks) markForCache(turn, format, body);
    return JSON.stringify({ ...body, ...(binds && bindings(turn, format, body)) });
  }

  const observed: typeof fetch = async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const address = url.origin + url.pathname;
    const format = formatOf(url.pathname);
    const headers = [...new Headers(init?.headers)].filter(([, value]) => !value.includes(noKey));
    const json = typeof init?.body === "string" ? init.body : undefined;
    // After a stream that it could not read, the SDK asks again unseen, and joins the two replies into one.
    if (json && json === last) observer.fail(faults.unreadable);
    init?.signal?.throwIfAborted();
    await observer.beforeRequest();
    last = json;
    size = json?.length ?? 0;
    refusal = undefined;
    observer.alive();
    // AWS signs the body, so a signed one must go out as it is.
    const isSigned = headers.some(([name, value]) => name === "authorization" && value.startsWith("AWS4-"));
    const body = json && format && !isSigned ? completed(format, json) : init?.body;
    const response = await send(input, { ...init, headers, body }).catch((error) => {
      if (init?.signal?.aborted) throw error;
      observer.fail(
        error instanceof FaultError ? faultOf(error) : faults.unreachable(url.origin, rootCause(error), turn.proxy),
      );
      throw error;
    });

    const head = { status: response.status, headers: [...response.headers] };
    if (response.ok) {
      if (response.headers.get("content-type")?.startsWith("text/html")) observer.fail(faults.webPage(address));
      const collect = reasoning.listener(format);
      function event(event: Wire) {
        const failure = failureIn(turn, address, event, redact);
        if (failure) observer.fail(failure);
        else collect(event);
      }
      return new Response(response.body?.pipeThrough(watchReply({ ...observer, event })), head);
    }
    // Providers quote a wrong key in their error, and the SDK passes that on.
    const text = redact(await response.text());
    // The server refused the schema. Go on without it, since the prompt describes the same form.
    if (binds && REFUSES_BINDINGS.test(text)) {
      binds = false;
      last = undefined;
      return observed(input, init);
    }
    // A gateway in front of OpenAI may not know these fields.
    if (marks && REFUSES_CACHING.test(text)) {
      marks = false;
      last = undefined;
      return observed(input, init);
    }
    refusal = refused(turn, { status: response.status, address, body: text, headers: response.headers });
    // Leave an unclear refusal to the SDK, which recognises more wordings of an overflow than we do.
    if (refusal.kind !== "other") observer.fail(refusal);
    return new Response(text, head);
  };

  return {
    fetch: observed,
    lastRefusal: () => refusal,
    lastSize: () => size,
    /** The next request may repeat the last. */
    expectAnother() {
      last = undefined;
    },
  };
}
