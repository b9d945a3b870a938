import { editsOf } from "./blocks.ts";
import type { Changes, Write } from "./write-call.ts";

// A write from a model that has no tools: search-and-replace blocks, or the whole file in a fence.

const SEARCH = /^[ \t]*<{5,9} ?SEARCH\b.*$/;
const DIVIDER = /^[ \t]*={5,9}\s*$/;
const REPLACE = /^[ \t]*>{5,9}(?: ?REPLACE\b.*|\s*)$/;
// Looking behind keeps the search linear in a file of many blank lines.
const ENDING = /(?<![\r\n])[\r\n]*$/;
const FENCE = /^( {0,3})(`{3,}|~{3,})\s*([^`]*)$/;

/** The write in a reply, if it has one. `before` is the file's text. Throws the remedy for one that is incomplete. */
export function writeIn(reply: string, path: string, before: string): Write | undefined {
  const lines = reply.split(/\r?\n/);
  const known = new Set(before.split(/\r\n?|\n/));
  // A file may itself hold such markers, and then so does its whole text.
  if (lines.some((line) => SEARCH.test(line) && !known.has(line))) return { edits: editsOf(blocksIn(lines), before) };
  if (/^\W*DELETE FILE\W*$/.test(reply)) return { delete: true };
  const nests = /\.(?:md|mdx|markdown)$/i.test(path) || [...known].some((line) => FENCE.test(line));
  const bodies = fencesIn(lines, nests);
  // Beside the file, a reply may quote its old text or show how to use it.
  const texts = bodies.map((body) => ({
    content: withEnding(body.join("\n"), before),
    kept: body.filter((line) => line.trim() && known.has(line)).length,
  }));
  const changed = texts.filter(({ content }) => content !== before.replace(/\r\n?/g, "\n"));
  const [best] = (changed.length ? changed : texts).sort((one, other) => other.kept - one.kept);
  return best && { content: best.content };
}

/** "NO CHANGE: why", or a line "OTHER FILE path: change" for each file. */
export function changesIn(reply: string): Changes | undefined {
  const files = [...reply.matchAll(/^\W{0,4}OTHER FILE\W{0,3} [`*]*(.+?)[`*]*(?:: | [-–—] )(.+)$/gm)].map(
    ([, path = "", change = ""]) => ({ path, change, action: "edit" as const }),
  );
  if (files.length) return { reason: files.map(({ change }) => change).join(" "), files };
  const reason = /^\W*NO CHANGES?\b(?: NEEDED)?\W*(.*)/is.exec(reply)?.[1];
  return reason === undefined ? undefined : { reason: reason.trim(), files };
}

function blocksIn(lines: string[]) {
  const starts = lines.flatMap((line, at) => (SEARCH.test(line) ? [at] : []));
  return starts.map((start, index) => {
    const block = lines.slice(start + 1, starts[index + 1]);
    const end = block.findIndex((line) => REPLACE.test(line));
    const dividers = block.slice(0, Math.max(0, end)).flatMap((line, at) => (DIVIDER.test(line) ? [at] : []));
    const [divider] = dividers;
    if (divider === undefined || dividers.length > 1) {
      throw new Error(
        `Block ${index + 1} needs one line "=======" between its old and new lines, and a last line ">>>>>>> REPLACE".`,
      );
    }
    return { search: block.slice(0, divider).join("\n"), replace: block.slice(divider + 1, end).join("\n") };
  });
}

/** Models do not lengthen a fence around fences. Where a file may hold some, the reply's last one closes it. */
function fencesIn(lines: string[], nests: boolean): string[][] {
  const bodies: string[][] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, indent = "", mark] = FENCE.exec(lines[at] ?? "") ?? [];
    if (!mark) continue;
    const closes = (line: string, index: number) =>
      index > at && line.trim().startsWith(mark) && FENCE.exec(line)?.[3] === "";
    const end = nests ? lines.findLastIndex(closes) : lines.findIndex(closes);
    if (end < 0) throw new Error("The code block is not closed, so the file may be incomplete.");
    bodies.push(lines.slice(at + 1, end).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)));
    at = end;
  }
  return bodies;
}

/** A fence cannot say how a file ends, so it ends as it did. */
function withEnding(text: string, before: string): string {
  const body = text.replace(ENDING, "");
  return body && body + (before ? before.slice(before.search(ENDING)).replace(/\r\n?/g, "\n") : "\n");
}
