import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { stampAt } from "../../workspace/files/snapshot.ts";
import type { Problem } from "../ports.ts";

/** The tools that read these allow comments, and a comma after the last item. */
const LENIENT =
  /\.jsonc$|(?:^|\/)(?:\.vscode\/|\.devcontainer|(?:[jt]sconfig|\.eslintrc|\.babelrc|babel\.config|deno|tslint|typedoc|appsettings)[^/]*$)/i;
const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\\n]|\\.)*")|,(?=\s*[\]}])/g;

/** By path and stamp, since every turn of the queue asks. Zero stands for no fault. */
const faultyLines = new LRUCache<string, number>({ max: 1000 });

/** The editor checks JSON only while it is in a tab. The parser's own message is left out, because it quotes the file. */
export function jsonProblem(root: string, path: string): Problem | undefined {
  if (!/\.jsonc?$/i.test(path)) return undefined;
  const file = join(root, path);
  try {
    const stats = lstatSync(file);
    if (!stats.isFile() || stats.size > limits.largeFileBytes) return undefined;
    const key = `${file}\0${stampAt(file)}`;
    const line = faultyLines.get(key) ?? faultyLine(strict(path, readFileSync(file)));
    faultyLines.set(key, line);
    return line ? { path, line, severity: "error", message: "This file is not valid JSON." } : undefined;
  } catch {
    return undefined;
  }
}

function strict(path: string, bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  const blanked = (match: string, string?: string) => string ?? match.replace(/[^\n]/g, " ");
  return LENIENT.test(path) ? text.replace(STRING_OR_COMMENT, blanked).replace(STRING_OR_LAST_COMMA, blanked) : text;
}

/** The parser does not always say where it stopped, so this looks for the fewest lines that it stops inside. */
function faultyLine(text: string): number {
  if (faultIn(text) === undefined) return 0;
  const lines = text.trimEnd().split("\n");
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const start = `${lines.slice(0, middle).join("\n")}\n`;
    if ((faultIn(start) ?? start.length) < start.length) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The offset at which the parser stopped, or zero if it does not say. */
function faultIn(text: string): number | undefined {
  try {
    return void JSON.parse(text);
  } catch (error) {
    const message = messageOf(error);
    return message.startsWith("Unexpected end") ? text.length : Number(/ at position (\d+)/.exec(message)?.[1] ?? 0);
  }
}
