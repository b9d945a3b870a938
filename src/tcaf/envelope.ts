import * as z from "zod";
import { readLabel } from "./fields/labels.ts";
import { LINE_BREAK, sourceLines, withoutBullet } from "./markdown/lines.ts";

export type Marker = { step: "INSPECT" } | { step: "WRITE"; path: string } | { step: "VALIDATE" };

export interface Envelope {
  operation?: string;
  target?: string;
  adapter?: string;
  request?: string;
}

/** The envelope, unchanged, then a blank line and one marker. Markers that already end it are replaced. */
export function withMarker(envelope: string, marker: Marker): string {
  if (marker.step === "WRITE" && LINE_BREAK.test(marker.path)) {
    throw new Error("A step can't name a file with a line break in its name. Rename it.");
  }
  const body = withoutMarkers(envelope);
  const step = marker.step === "WRITE" ? `WRITE ${marker.path}` : marker.step;
  const gap = /\n\r?\n$/.test(body.slice(-3)) ? "" : body.endsWith("\n") ? "\n" : "\n\n";
  return `${body}${gap}TCAF CLINE STEP: ${step}`;
}

/** What an envelope, in Markdown or JSON, says about itself. Nothing if the text is no envelope. */
export function readEnvelope(text: string): Envelope | undefined {
  const body = withoutMarkers(text)
    .trim()
    .replace(/^(`{3,9})\w*\r?\n([\s\S]*)\n\1$/, "$2");
  return body.startsWith("{") ? fromJson(body) : fromMarkdown(body.split(/\r\n|[\r\n]/));
}

/** Says what is wrong with a broken envelope, so that it is not mistaken for a plain request or a complete one. */
export function envelopeFault(text: string): string | undefined {
  const remedy = "Copy the runner's whole output again, unedited.";
  // Nearly all of a runner's envelope lies between such comments, so a cut falls inside a pair.
  const lastModule = [...text.matchAll(/^<!-- TCAF MODULE (BEGIN|END) /gm)].at(-1)?.[1];
  if (readEnvelope(text)) {
    return lastModule === "BEGIN" ? `The end of this Run Envelope is missing. ${remedy}` : undefined;
  }
  const start = text.trimStart().replace(/^`{3,9}\w*\s+/, "");
  if (start.startsWith("{") && start.includes('"run_protocol_version"')) {
    return `This Run Envelope is cut short or is not valid JSON. ${remedy}`;
  }
  if (start.startsWith("#") && TITLE.test(start)) return `This Run Envelope names no operation or target. ${remedy}`;
  if (lastModule && /^## Run directive/m.test(text)) return `The start of this Run Envelope is missing. ${remedy}`;
  return undefined;
}

/** Whether a text is a step as it goes to a model: an envelope and its marker, whatever stands before them. */
export function isStep(text: string): boolean {
  return (
    withoutMarkers(text) !== text &&
    /^[# \t{"]{0,12}(?:(?:TCAF|Task Contract) Run Envelope[ \t]*$|run_protocol_version")/m.test(text)
  );
}

/** Real envelopes quote every marker in their body, so only those at the very end count. */
export function withoutMarkers(text: string): string {
  let body = text;
  for (;;) {
    const trimmed = body.trimEnd();
    const start = trimmed.lastIndexOf("\n") + 1;
    if (!MARKER.test(trimmed.slice(start))) return body;
    body = trimmed.slice(0, start);
  }
}

const MARKER = /^[\s`*]{0,8}TCAF\sCLINE\sSTEP:\s{0,8}(?:INSPECT|WRITE|VALIDATE)\b/i;
const TITLE = /^(?:# {1,4})?(?:\*\*)?(?:TCAF|Task Contract) Run Envelope\b/i;

const jsonEnvelope = z.object({
  run_protocol_version: z.string(),
  operation: z.string().nullish(),
  target: z.object({ locator: z.string() }),
  adapter: z.object({ id: z.string() }),
  input: z.object({ request: z.string().nullish(), resource: z.object({ content: z.string().nullish() }).nullish() }),
});

function fromJson(text: string): Envelope | undefined {
  try {
    const { operation, target, adapter, input } = jsonEnvelope.parse(JSON.parse(text));
    const request = input.request ?? input.resource?.content;
    return stated({ operation, target: target.locator, adapter: adapter.id, request });
  } catch {
    return undefined;
  }
}

function fromMarkdown(source: string[]): Envelope | undefined {
  const lines = sourceLines(source.join("\n").replace(/[\u2028\u2029]/g, " "));
  // A copy from a terminal may start with the command that printed it.
  const title = lines.slice(0, 10).findIndex((line) => TITLE.test(line.trim()));
  if (title < 0) return undefined;
  const section = (name: RegExp, from: number) => lines.findIndex((line, at) => at > from && name.test(line.trim()));
  const input = section(/^(?:## +)?Bound input$/i, title);
  const header = new Map<string, string>();
  for (const line of lines.slice(title + 1, input < 0 ? title + 40 : input)) {
    const label = readLabel(withoutBullet(line.trim()));
    const name = label?.name.toLowerCase() ?? "";
    if (label && !header.has(name)) header.set(name, label.rest.replace(/^`(.*)`$/, "$1"));
  }
  if (!header.has("operation") && !header.has("target")) return undefined;

  const end = section(/^(?:## +)?(?:Instruction surface|Contract provenance|Instructions for each step)$/i, input);
  const bound = input < 0 ? [] : source.slice(input + 1, end < 0 ? undefined : end);
  const [operation, target, adapter] = ["operation", "target", "adapter"].map((name) => header.get(name));
  return stated({ operation, target, adapter, request: requestIn(bound.join("\n").trim()) });
}

function requestIn(bound: string): string {
  if (!bound.startsWith("Inline request: not provided.")) return bound;
  const begin = "<!-- TCAF INPUT BEGIN -->";
  const start = bound.indexOf(begin);
  return start < 0 ? "" : bound.slice(start + begin.length, bound.lastIndexOf("<!-- TCAF INPUT END -->"));
}

function stated(values: Record<keyof Envelope, string | null | undefined>): Envelope {
  const tidy = { ...values, operation: values.operation?.toLowerCase(), adapter: values.adapter?.toLowerCase() };
  return Object.fromEntries(
    Object.entries(tidy).flatMap(([key, value]) => (value?.trim() ? [[key, value.trim()]] : [])),
  );
}
