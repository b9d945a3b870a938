import { ticksAround } from "../../text/quoting.ts";

// The reader tidies what it reads: it joins lines, drops bold marks and so on. A text that must come through
// unchanged goes in a code block whose language is `exact`.

/** What even a code block would lose, in our reader or in an editor that trims lines when it saves. */
const FRAGILE = /[^\P{Cc}\n\t]|[\p{Cs}\u00A0\u202F\u2028\u2029]|[^\S\n](?:\n|$)|^\n*$|<\/think/u;

/** It is indented by four spaces, so that a line that starts with `>` is not read as a quotation. */
export function exactBlock(text: string): string {
  const [language, body] = FRAGILE.test(text) ? ["exact-json", asJson(text)] : ["exact", text];
  const fence = ticksAround(body).padEnd(3, "`");
  return [fence + language, ...body.split("\n"), fence].map((line) => line && `    ${line}`).join("\n");
}

/** The text that such a block holds. Undefined for any other code block. */
export function exactText(language: string, body: string): string | undefined {
  if (language !== "exact-json") return language === "exact" ? body : undefined;
  try {
    const value: unknown = JSON.parse(body);
    return typeof value === "string" ? value : body;
  } catch {
    return body;
  }
}

const asJson = (text: string) =>
  JSON.stringify(text)
    .replace(/[\u00A0\u202F\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replaceAll("</think", "<\\/think");
