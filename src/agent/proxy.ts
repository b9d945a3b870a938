import type { HttpProxy } from "./agent.ts";

/** The proxy by the editor's rules: its `http` settings first, then the usual variables, and never for this machine. */
export function proxyFrom(
  http: { proxy: string; noProxy: string[]; proxySupport: string },
  env: Record<string, string | undefined>,
): HttpProxy | undefined {
  const typed = (http.proxy || env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY || "").trim();
  if (!typed || http.proxySupport === "off") return undefined;
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (!url || !/^(https?|socks5?):$/.test(url.protocol)) {
    throw new Error("The proxy's address is not an http, https or socks5 URL. Correct http.proxy or HTTPS_PROXY.");
  }
  const listed = http.noProxy.length > 0 ? http.noProxy : (env.no_proxy || env.NO_PROXY || "").split(",");
  const noProxy = listed.map((host) => host.trim()).filter(Boolean);
  return noProxy.includes("*")
    ? undefined
    : { url: url.href, noProxy: ["localhost", "127.0.0.1", "[::1]", ...noProxy] };
}
