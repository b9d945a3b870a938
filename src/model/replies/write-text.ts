import { editsOf } from "../small/blocks.ts";
import { type Block, fileAmong, partsOf } from "./fences.ts";
import type { Changes, Write } from "./write-call.ts";

// A write from a model that has no tools: search-and-replace blocks, or the whole file in a fence.

const SEARCH = /^[ \t]*<{5,9} ?SEARCH\b.*$/;
const DIVIDER = /^[ \t]*={5,9}\s*$/;
const REPLACE = /^[ \t]*>{5,9}(?: ?REPLACE\b.*|\s*)$/;
// Looking behind keeps the search linear in a file of many blank lines.
const ENDING = /(?<![\r\n])[\r\n]*$/;

/** The write in a reply, if it has one. `before` is the file's text. Throws the remedy for one that is incomplete or unclear. */
export function writeIn(reply: string, path: string, before: string): Write | undefined {
  const lines = reply.split(/\r?\n/);
  const own = before.split(/\r\n?|\n/);
  // Ignore markers that the file itself contains: a reply with the whole file has them too.
  if (lines.some((line) => SEARCH.test(line) && !own.includes(line)))
    return { edits: editsOf(blocksIn(lines), before) };
  if (/^\W*DELETE FILE\W*$/.test(reply)) return { delete: true };
  const parts = partsOf(lines, own);
  // In small letters, only a reply that starts so says it: "No changes were made to the rest" often follows a file.
  if (changesIn(parts.lead.join("\n")) || /\b(?:NO CHANGE|OTHER FILE)/.test(parts.outside.join("\n"))) {
    // Beside NO CHANGE or OTHER FILE, code is a quotation or is for the other file, unless it looks like a rewrite.
    const isRewrite = ({ lines }: Block) =>
      lines.some((line) => !before.includes(line.trim())) &&
      own.filter((line) => lines.includes(line)).length * 2 >= own.length;
    if (!parts.blocks.some(isRewrite)) return undefined;
    throw new Error(`That reply gives a changed ${path} and also says to leave it. Give only one of the two.`);
  }
  const file = fileAmong(parts, path, own);
  return file && { content: withEnding(file.join("\n"), before) };
}

/** "NO CHANGE: why", or a line "OTHER FILE path: change" for each file. */
export function changesIn(reply: string): Changes | undefined {
  const files = [...reply.matchAll(/^\W{0,4}OTHER FILE\W{0,3} [`*]*(.+?)[`*]*(?:: | [-–—] )(.+)$/gm)].map(
    ([, path = "", change = ""]) => ({ path, change, action: "edit" as const }),
  );
  if (files.length) return { reason: files.map(({ change }) => change).join(" "), files };
  const reason = /^\W*NO CHANGES?\b(?: NEEDED)?[^\w`]*(.*)/is.exec(reply)?.[1];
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

/** A code block cannot show a file's final line breaks, so keep the ones that it had. */
function withEnding(text: string, before: string): string {
  const body = text.replace(ENDING, "");
  return body && body + (before ? before.slice(before.search(ENDING)).replace(/\r\n?/g, "\n") : "\n");
}
