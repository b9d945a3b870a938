import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type JSONVisitor, visit } from "jsonc-parser";
import { LRUCache } from "lru-cache";
import { limits } from "../../limits.ts";
import { stampAt } from "../../workspace/files/snapshot.ts";
import type { Problem } from "../ports.ts";

/** The tools that read these allow comments, and a comma after the last item. */
const LENIENT =
  /\.jsonc$|(?:^|\/)(?:\.vscode\/|\.devcontainer|(?:[jt]sconfig|\.eslintrc|\.babelrc|babel\.config|deno|tslint|typedoc|appsettings)[^/]*$)/i;

/** By path and stamp, since every turn of the queue asks. Zero stands for no fault. */
const faultyLines = new LRUCache<string, number>({ max: 1000 });

/** The editor checks JSON only while it is in a tab. */
export function jsonProblem(root: string, path: string): Problem | undefined {
  if (!/\.jsonc?$/i.test(path)) return undefined;
  const file = join(root, path);
  try {
    const stats = lstatSync(file);
    if (!stats.isFile() || stats.size > limits.largeFileBytes) return undefined;
    const key = `${file}\0${stampAt(file)}`;
    const line = faultyLines.get(key) ?? faultyLine(new TextDecoder().decode(readFileSync(file)), LENIENT.test(path));
    faultyLines.set(key, line);
    return line ? { path, line, severity: "error", message: "This file is not valid JSON." } : undefined;
  } catch {
    return undefined;
  }
}

/** The line of the first fault, or zero. A fault at the very end is put on the last line that has text. */
function faultyLine(text: string, isLenient: boolean): number {
  let first = 0;
  const onError: JSONVisitor["onError"] = (_code, _offset, _length, line) => {
    first ||= line + 1;
  };
  visit(text, { onError }, { disallowComments: !isLenient, allowTrailingComma: isLenient });
  return first && Math.min(first, text.trimEnd().split("\n").length);
}
