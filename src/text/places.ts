// Which lines of a file a diff or a failure is about. Lines count from 1.

/** The middle of each hunk of a unified diff, on its new side. */
export const linesChangedBy = (patch: string) =>
  [...patch.matchAll(/^@@ -\S+ \+(\d+),(\d+) @@/gm)].map(([, first, count]) => Number(first) + (Number(count) >> 1));

/** The lines that follow the file's name, as in `cart.js:12`, `cart.ts(12,3)` or `"cart.py", line 12`. */
export function linesNamedIn(text: string, path: string): number[] {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const parts = text.split(name);
  const lines = parts.flatMap((after, at) => {
    const isWholeName = at > 0 && !/[\w.-]$/.test(parts[at - 1] ?? "");
    const line = isWholeName && /^(?::\[?|\(|", line )(\d+)/.exec(after)?.[1];
    return line ? Number(line) : [];
  });
  return [...new Set(lines)];
}

/** A unified diff in which each line of the new side starts with its number, so that a model need not count. */
export function withLineNumbers(patch: string): string {
  let line = 0;
  return patch.replace(/^(?:@@ -\S+ \+(\d+).*|[ +-].*)/gm, (row, first?: string) => {
    if (first) line = Math.max(1, Number(first));
    if (first || !line) return row;
    const number = row.startsWith("-") ? "" : String(line++);
    return `${number.padStart(4)} ${row}`;
  });
}

/** The items of a reply that start with one of these paths and a line, such as "- `cart.js:12` — why". */
export function remarksIn(reply: string, paths: string[]): { path: string; line: number; text: string }[] {
  return reply.split(/\r?\n/).flatMap((row) => {
    const start = row.replace(/^[\s>*•`[-]*(?:\d+[.)]\s+)?[*`[]*(?:\.\/)?/, "");
    const path = paths.find((each) => start.startsWith(`${each}:`));
    const [, line, text] = (path && /^:(\d+)(?:[-–]\d+)?[*`\]]*[\s:–—-]*(\S.*)/.exec(start.slice(path.length))) || [];
    return path && line && text ? { path, line: Number(line), text } : [];
  });
}
