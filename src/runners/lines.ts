const LONGEST_LINE = 4000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Escape codes are what it finds.
const ESCAPE = /\x1b(?:\[[\d;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])|\x0f/g;

/** Cuts a stream into lines, which keep their ends. An endless line comes in pieces, so that it is never held whole. */
export function lineSplitter(onLine: (line: string, isWhole: boolean) => void) {
  let held = "";
  let isWhole = true;
  return {
    write(text: string): void {
      let start = 0;
      for (let end = text.indexOf("\n") + 1; end; end = text.indexOf("\n", end) + 1) {
        onLine(held + text.slice(start, end), isWhole);
        [held, isWhole, start] = ["", true, end];
      }
      held += text.slice(start);
      if (held.length <= LONGEST_LINE) return;
      onLine(held, isWhole);
      [held, isWhole] = ["", false];
    },
    end(): void {
      if (held) onLine(held, isWhole);
      held = "";
    },
  };
}

/** The start of a line as a terminal would leave it. */
export function plainLine(raw: string): string {
  const cut = raw.length > LONGEST_LINE ? raw.slice(0, LONGEST_LINE) : raw;
  const line = (cut.includes("\x1b") ? cut.replace(ESCAPE, "") : cut).trimEnd();
  return line.slice(line.lastIndexOf("\r") + 1);
}
