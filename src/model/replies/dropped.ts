import { diffArrays } from "diff";
import { firstChars } from "../../text/cutting.ts";
import { definedIn } from "../../text/definitions.ts";

const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

/**
 * Finds code that a rewrite removes although `asked` does not mention it: a definition whose name is gone, or lines
 * that are replaced by fewer or none. Returns the first line of each.
 */
export function droppedLines(before: string, after: string, asked: string): string[] {
  const linesOf = (text: string) => text.split(/\r\n?|\n/).filter((line) => line.trim());
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(WORD));
  const [remaining, mentioned] = [wordsOf(after), wordsOf(asked)];
  const isLost = (word: string) => !remaining.has(word) && !mentioned.has(word);
  function isUnasked(text: string): boolean {
    const gone = [...wordsOf(text)].filter((word) => !remaining.has(word));
    return gone.length > 0 && gone.every(isLost);
  }
  const comparator = (one: string, other: string) => one.trim() === other.trim();
  const changes = diffArrays(linesOf(before), linesOf(after), { comparator, maxEditLength: 1000 }) ?? [];

  return changes
    .flatMap(({ removed, value: lines }, at) => {
      if (!removed) return [];
      const lost = lines.filter((line) => {
        const name = definedIn(line);
        return name && isLost(name.toLowerCase());
      });
      const instead = changes[at + 1]?.added ? changes[at + 1]?.count : 0;
      if (lost.length || lines.length <= (instead ?? 0)) return lost;
      // Where other lines take their place, a shorter body is no loss, but a statement at the top level is.
      if (instead) return lines.filter((line) => /^\S/.test(line) && isUnasked(line));
      return isUnasked(lines.join("\n")) ? lines.slice(0, 1) : [];
    })
    .map((line) => firstChars(line.trim(), 100));
}
