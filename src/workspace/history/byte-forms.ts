import { isUtf8 } from "node:buffer";
import { lineOf, recordsOf } from "../git/process.ts";
import type { History } from "./history.ts";

// What a file's decoded text does not show: its encoding, its BOM and its line endings.

const BOMS = { efbbbf: "UTF-8 with a BOM", fffe: "UTF-16 LE", feff: "UTF-16 BE" };
const ENDINGS = { LF: /(?<!\r)\n/g, CRLF: /\r\n/g, CR: /\r(?!\n)/g };
const LIKE_UTF8 = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/g;

export function encodingOf(bytes: Uint8Array): string {
  const start = Buffer.from(bytes.subarray(0, 3)).toString("hex");
  const marked = Object.entries(BOMS).find(([bom]) => start.startsWith(bom));
  return marked?.[1] ?? (isUtf8(bytes) ? "UTF-8" : "not UTF-8");
}

/** Such as "CRLF", or "mixed (9 LF, 1 CRLF)". Empty for a text of one open line. */
export function endingsOf(text: string): string {
  const counts = Object.entries(ENDINGS).map(([name, ending]) => ({ name, count: text.match(ending)?.length }));
  const found = counts.filter(({ count }) => count);
  if (found.length < 2) return found[0]?.name ?? "";
  return `mixed (${found.map(({ name, count }) => `${count} ${name}`).join(", ")})`;
}

/** Read as UTF-8, the Latin-1 letters é and è both become U+FFFD. This reads each such stray byte as Latin-1. */
export function withStrayBytes(text: string, bytes: Uint8Array): string {
  if (isUtf8(bytes) || text !== new TextDecoder().decode(bytes)) return text;
  return Buffer.from(bytes)
    .toString("latin1")
    .replace(/^\xef\xbb\xbf/, "")
    .replace(LIKE_UTF8, (found) => {
      const sequence = Buffer.from(found, "latin1");
      return isUtf8(sequence) ? sequence.toString() : found;
    });
}

/** What git converts when it stores a file. A difference of that kind between a commit and the disk is no change. */
export interface Conversion {
  endings: boolean;
  encoding: boolean;
}

export async function conversionsOf({ git, prefix }: History, paths: string[]): Promise<Map<string, Conversion>> {
  if (!paths.length) return new Map();
  const names = ["text", "eol", "working-tree-encoding"];
  const [autocrlf, attributes] = await Promise.all([
    git(["config", "--get", "core.autocrlf"]).then(lineOf),
    git(["check-attr", "-z", "--stdin", ...names], paths.map((path) => `${prefix}${path}\0`).join("")).then(recordsOf),
  ]);
  const isSet = (value = "unspecified") => value !== "unspecified" && value !== "unset";
  return new Map(
    paths.map((path, at) => {
      // Each answer is a path, a name and a value.
      const [text, eol, encoding] = names.map((_, name) => attributes[(at * names.length + name) * 3 + 2]);
      const isText = isSet(text) || isSet(eol) || /^(?:true|yes|on|1|input)$/i.test(autocrlf ?? "");
      return [path, { endings: text !== "unset" && isText, encoding: isSet(encoding) }];
    }),
  );
}

/** For a line of the text, git's first and last line. Git ends a line at every byte 0A, which in UTF-16 is also half of 上. */
export function gitLinesIn(bytes: Uint8Array): (line: number) => [first: number, last: number] {
  if (!encodingOf(bytes).startsWith("UTF-16") && !bytes.includes(0)) return (line) => [line, line];
  const isBigEndian = bytes[0] === 0xfe || bytes[0] === 0;
  const starts = [1];
  let gitLine = 1;
  for (let at = 0; at < bytes.length; at += 2) {
    const [low, high] = isBigEndian ? [bytes[at + 1], bytes[at]] : [bytes[at], bytes[at + 1]];
    gitLine += Number(low === 10) + Number(high === 10);
    if (low === 10 && high === 0) starts.push(gitLine);
  }
  return (line) => [starts[line - 1] ?? gitLine, (starts[line] ?? gitLine + 1) - 1];
}
