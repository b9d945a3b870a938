/** A `code` span, with its place in the line, which markdown-it's inline tokens lack. */
interface Span {
  start: number;
  end: number;
  code: string;
}

export function spansOf(text: string): Span[] {
  if (!text.includes("`")) return [];
  const runs = [...text.matchAll(/`+/g)].map((run) => ({ at: run.index, size: run[0].length, closer: -1 }));
  const latest = new Map<number, (typeof runs)[number]>();
  for (const run of runs) {
    const opener = latest.get(run.size);
    if (opener) opener.closer = run.at;
    latest.set(run.size, run);
  }
  const spans: Span[] = [];
  for (const { at, size, closer } of runs) {
    if (closer < 0 || at < (spans.at(-1)?.end ?? 0)) continue;
    const code = text.slice(at + size, closer);
    const padded = code.startsWith(" ") && code.endsWith(" ") && code.trim() !== "";
    spans.push({ start: at, end: closer + size, code: padded ? code.slice(1, -1) : code });
  }
  return spans;
}

/** The text at the same length with each span turned into backticks, so that a pattern sees only the prose. */
export function maskSpans(text: string): string {
  let masked = "";
  for (const { start, end } of spansOf(text)) masked += text.slice(masked.length, start) + "`".repeat(end - start);
  return masked + text.slice(masked.length);
}

/** As `maskSpans`, and what stands in brackets or double quotes is blanked too. An open bracket hides the rest. */
export function maskAsides(text: string): string {
  const masked = maskSpans(text).replace(/"[^"]*"/g, (quoted) => `"${"_".repeat(quoted.length - 2)}"`);
  let depth = 0;
  return masked.replace(/[([{（]|[)\]}）]|[^([{（)\]}）]+/g, (piece) => {
    if ("([{（".includes(piece)) return depth++ ? "_" : "(";
    if (")]}）".includes(piece)) return depth > 0 && --depth ? "_" : ")";
    return depth ? "_".repeat(piece.length) : piece;
  });
}

export function hasOpenBracket(text: string): boolean {
  const masked = maskAsides(text);
  return masked.lastIndexOf("(") > masked.lastIndexOf(")");
}

/** Splits at the separators (a global pattern) that stand outside spans, brackets and quotes. */
export function splitOutside(text: string, separator: RegExp): { text: string; end: number }[] {
  const pieces: { text: string; end: number }[] = [];
  let start = 0;
  for (const { index, 0: mark } of [...maskAsides(text).matchAll(separator), { index: text.length, 0: "" }]) {
    const piece = text.slice(start, index).trimEnd();
    if (piece) pieces.push({ text: piece.trimStart(), end: start + piece.length });
    start = index + mark.length;
  }
  return pieces;
}

/** Drops the marks of bold text, and leaves globs and spans as they are. */
export function withoutBold(text: string): string {
  if (!text.includes("**")) return text;
  let plain = "";
  let from = 0;
  for (const { index, 0: bold } of maskSpans(text).matchAll(BOLD)) {
    plain += text.slice(from, index) + text.slice(index + 2, index + bold.length - 2);
    from = index + bold.length;
  }
  return plain + text.slice(from);
}

const BOLD = /(?<=^|[\s(（、])\*\*[^\s*/][^*]*(?<![\s/])\*\*(?=$|[\s.,:;)：、，])/g;
