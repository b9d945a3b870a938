import { TextDecoder } from "node:util";

/** The editor's names for encodings, and how the Encoding Standard spells them. */
const SPELLINGS: [editors: RegExp, standard: string][] = [
  // Programs do not print UTF-16 to a pipe just because the files are in it.
  [/^utf.*/, "utf-8"],
  [/^shiftjis$/, "shift_jis"],
  [/^(windows|euc|koi8)(\w+)$/, "$1-$2"],
  [/^(?:cp950|big5hkscs)$/, "big5"],
  [/^macroman$/, "macintosh"],
];

/** An encoding that Node lacks, such as cp437, is read as UTF-8. */
export function decoderFor(encoding = "utf8"): TextDecoder {
  try {
    return new TextDecoder(SPELLINGS.reduce((name, [editors, standard]) => name.replace(editors, standard), encoding));
  } catch {
    return new TextDecoder();
  }
}
