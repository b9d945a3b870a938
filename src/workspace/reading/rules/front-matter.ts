import { parseDocument } from "yaml";

export type Fields = ReadonlyMap<string, string | string[]>;

const BLOCK = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n+|$)/;
const KEY = /^([\w-]+)[ \t]*:/;
const SCOPE_KEY = /^(paths|globs|applyTo|alwaysApply|description)[ \t]*:/m;
const YAML_LINE = /^([\w-]+[ \t]*:|[\s#\]-]|$)/;

/** Parts a text, whose lines end in LF, into its front matter and the rest. */
export function frontMatterOf(text: string): { fields: Fields; body: string } {
  const [whole, block] = BLOCK.exec(text) ?? [];
  const fields = new Map<string, string | string[]>();
  if (whole === undefined || block === undefined || !isFrontMatter(block)) return { fields, body: text };
  // Each field is parsed alone, so that a fault in one does not lose the others.
  for (const entry of block.split(/\n(?=[\w-]+[ \t]*:)/)) {
    const [start, key] = KEY.exec(entry) ?? [];
    const value = entry.slice(start?.length);
    if (key) fields.set(key, asYaml(value) ?? asWritten(value));
  }
  return { fields, body: text.slice(whole.length) };
}

/** A document may also open with prose between two horizontal rules. */
function isFrontMatter(block: string): boolean {
  if (!block.trim() || SCOPE_KEY.test(block)) return true;
  const lines = block.split("\n");
  return lines.some((line) => KEY.test(line)) && lines.every((line) => YAML_LINE.test(line));
}

function asYaml(source: string): string | string[] | undefined {
  try {
    const document = parseDocument(`value: ${source}`, { schema: "failsafe" });
    if (document.errors.length || document.warnings.length) return undefined;
    const value: unknown = document.toJS().value;
    if (typeof value === "string") return value;
    return Array.isArray(value) && value.every((item) => typeof item === "string") ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Cursor writes its globs without quotes, and YAML takes `*.ts` for an alias. */
function asWritten(source: string): string | string[] {
  const lines = source
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean);
  if (lines[0]?.startsWith("- ")) return lines.map((line) => line.replace(/^-\s*/, ""));
  const value = lines.join(" ");
  return value.startsWith("[") && value.endsWith("]") ? [value.slice(1, -1)] : value;
}
