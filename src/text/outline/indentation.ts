// Indentation shows where functions end in nearly every language, also where no language server runs.

/** A line that carries on or closes the statement above it. */
export const CONTINUES = /^\s*(?:[)\]}]|end\s*$|(?:else|elif|except|finally|catch)\b|\{\s*$)/;
/** A comment or a decorator, which goes with what follows it. */
export const LEADS = /^\s*(?:\/\/|\/?\*|#|@)/;
export const FUNCTION = /\b(?:function|def|fn|func)\b|=>\s*\{?\s*$/;

export const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";

/** The line after the statement that starts at `head`. */
export function endOf(lines: string[], head: number, limit: number): number {
  const depth = indentOf(lines[head] ?? "").length;
  let end = head + 1;
  for (let at = end; at < limit; at++) {
    const line = lines[at] ?? "";
    if (!line.trim()) continue;
    if (indentOf(line).length < depth || (indentOf(line).length === depth && !CONTINUES.test(line))) break;
    end = at + 1;
  }
  return end;
}
