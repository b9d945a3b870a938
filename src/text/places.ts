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
