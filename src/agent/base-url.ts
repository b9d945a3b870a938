/** A base URL from what people paste: it may lack its scheme, or name the endpoint. Empty gives undefined. */
export function parseBaseUrl(typed: string): string | undefined {
  const text = typed.trim();
  if (!text) return undefined;
  const url = URL.parse(text.includes("://") ? text : `${isThisMachine(text) ? "http" : "https"}://${text}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error("The base URL is not an http or https address. Write it like http://localhost:8080/v1.");
  }
  if (url.username || url.password) {
    throw new Error("The base URL holds a user name or password. Remove it, and enter an API key instead.");
  }
  const path = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|messages|responses|api\/chat)$/, "");
  return url.origin + path + url.search;
}

/** Takes an address without its scheme, such as `localhost:8080/v1`. */
export const isThisMachine = (address: string) => /^(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/i.test(address);

export function sameAddress(a: string | undefined, b: string | undefined): boolean {
  return parseBaseUrl(a ?? "") === parseBaseUrl(b ?? "");
}
