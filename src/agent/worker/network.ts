import { X509Certificate } from "node:crypto";
import tls from "node:tls";
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch as undiciFetch } from "undici";
import { messageOf } from "../../errors.ts";
import { FaultError, type HttpProxy } from "../agent.ts";

/** A `fetch` that uses the proxy, sets no time limit of its own, and never carries its headers to another origin. */
export function fetchThrough(proxy: HttpProxy | undefined): typeof fetch {
  const dispatcher = dispatcherFor(proxy);
  // undici's declarations and Node's describe the same objects, but TypeScript holds them apart.
  const send = undiciFetch as unknown as (url: URL, init: object) => Promise<Response>;
  return async (input, init) => {
    let url = new URL(input instanceof Request ? input.url : input);
    if (url.protocol === "https:" || proxy?.url.startsWith("https:")) trustSystem();
    for (let hops = 0; ; hops++) {
      const response = await send(url, { ...init, dispatcher, redirect: "manual" });
      const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
      if (!location) return response;
      await response.body?.cancel();
      const next = new URL(location, url);
      if (next.origin !== url.origin || hops === 5) {
        const message = `${url.origin} redirects to ${next.origin}${next.pathname}. If you trust that address, use it in the settings.`;
        throw new FaultError("settings", message);
      }
      url = next;
    }
  };
}

/** `fetch` says only "fetch failed". The reason is at the end of the chain of causes. */
export function rootCause(error: unknown): string {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return inner instanceof Error ? rootCause(inner) : messageOf(error);
}

let trustsSystem = false;

/**
 * The editor adds the system's certificate authorities to its own process only, and Electron may ignore Node's options
 * for them. An expired one is left out, since it can hide its renewal.
 */
function trustSystem(): void {
  if (trustsSystem) return;
  trustsSystem = true;
  try {
    const all = new Set([...tls.getCACertificates("default"), ...tls.getCACertificates("system")]);
    tls.setDefaultCACertificates([...all].filter((pem) => new X509Certificate(pem).validToDate > new Date()));
  } catch (error) {
    console.error(`The system's certificates were not read: ${messageOf(error)}`);
  }
}

const dispatchers = new Map<string, Dispatcher>();

function dispatcherFor(proxy: HttpProxy | undefined): Dispatcher {
  const key = JSON.stringify(proxy ?? null);
  // By default a slow local model would be cut off after five minutes, whatever the stall limit.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const dispatcher =
    dispatchers.get(key) ??
    (proxy
      ? new EnvHttpProxyAgent({
          ...patient,
          httpProxy: proxy.url,
          httpsProxy: proxy.url,
          noProxy: proxy.noProxy.join(","),
          // Many proxies allow CONNECT to port 443 only.
          proxyTunnel: false,
        })
      : new Agent(patient));
  dispatchers.set(key, dispatcher);
  return dispatcher;
}
