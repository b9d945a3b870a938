import { lineSplitter } from "./lines.ts";
import { Tally } from "./tally.ts";

/** Reads what our hooks in pytest, Jest and Vitest wrote. Each line is a word, a space and a text. */
export function reportReader() {
  const runs: Tally[] = [];
  let run: Tally | undefined;
  const lines = lineSplitter((line, isWhole) => {
    const [, word, text = ""] = (isWhole && /^(\w+) (.*)/.exec(line)) || [];
    if (word === "start" && /^(?:pytest|Jest|Vitest)$/.test(text)) run = new Tally(text);
    else if (word === "passed" || word === "failed" || word === "skipped") run?.add(word, text);
    else if (word === "notLoaded") run?.addNotLoaded(text);
    else if (word === "end" && run && runs.length < 10_000) {
      runs.push(Object.assign(run, { hasEnded: true, wasCutShort: text !== "complete" }));
      run = undefined;
    }
  });
  return { write: lines.write, runs };
}
