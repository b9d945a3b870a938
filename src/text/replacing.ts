import type { FileChange } from "../contract/contract.ts";
import { withEndings } from "./lines.ts";

const WORD_CHARACTER = "[\\p{L}\\p{N}\\p{M}_$]";

/** The text, with LF line endings, after each replacement in turn. Throws if one of them finds nothing. */
export function replaced(path: string, text: string, replace: NonNullable<FileChange["replace"]>): string {
  return replace.reduce(
    (before, { find, with: fresh, wholeWord }) => {
      const literal = withEndings(find, "\n").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
      const pattern = new RegExp(wholeWord ? `(?<!${WORD_CHARACTER})${literal}(?!${WORD_CHARACTER})` : literal, "gu");
      if (!find || before.search(pattern) < 0)
        throw new Error(
          `${path} does not have ${wholeWord ? "the word " : ""}${JSON.stringify(find.slice(0, 200))} to replace.`,
        );
      return before.replace(pattern, () => withEndings(fresh, "\n"));
    },
    withEndings(text, "\n"),
  );
}
