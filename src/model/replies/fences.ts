// Which part of a reply is the file. Models rarely lengthen a fence around a text that has fences of its own, so a
// reply can often be read in two ways. A guess would write the wrong text, so such a reply goes back to the model.

const FENCE = /^( {0,3})(`{3,}|~{3,})\s*([^`]*)$/;
const DOCUMENT = /(?:\.(?:md|mdx|mdc|markdown|rmd|qmd|\w+rules)|\bREADME)$/i;
const PLAIN_TEXT = /(?<!requirements.*|CMakeLists)\.txt$/i;
const DOCUMENT_LANGUAGE = /^(?:md|mdx|mdc|markdown|rmd|rmarkdown|qmd|quarto|te?xt|plaintext)\b/i;
const DIFF = /^(?:diff|patch)\b/i;
/** A line that says that the file follows. */
const ANNOUNCES = /\b(?:here(?:'s| is)|updated|new|whole|complete)\b.*\b(?:file|code|version|contents?)\b\W*$/i;
const SHELL = /^(?:sh|bash|zsh|shell|console|terminal|powershell|cmd)\b/i;
/** A script often has no extension. */
const SCRIPT = /\.(?:sh|bash|zsh|ps1|bat|cmd|env|example)$|(?:^|\/)\.?(?!\w+file$)[^./]+$/i;
/** A line that belongs in source code, and in no remark about it. */
const CODE = /^\s*(?:"""|'''|\/\*|\/\/|#!|<\?|<!)|[{}]\s*$|[=()].*;\s*$/;

const UNCLEAR =
  "It is unclear which part of that reply is the file. Give the whole file in one code block, and nothing else. " +
  "If the file has ``` lines of its own, put ```` before and after it.";

export interface Block {
  language: string;
  lines: string[];
}

/** A reply's code blocks, and the lines before and after them. `own` are the file's lines. Throws the remedy. */
export function partsOf(lines: string[], own: string[]): { blocks: Block[]; lead: string[]; outside: string[] } {
  const blocks: Block[] = [];
  const outside: string[] = [];
  let lead: string[] | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const [, indent = "", mark, language = ""] = FENCE.exec(line) ?? [];
    if (!mark) {
      if (line.trim()) outside.push(line);
      continue;
    }
    lead ??= [...outside];
    const end = endOf(lines, at, mark, own);
    const body = lines.slice(at + 1, end).map((each) => (each.startsWith(indent) ? each.slice(indent.length) : each));
    blocks.push({ language: language.trim(), lines: body });
    at = end;
  }
  return { blocks, lead: lead ?? outside, outside };
}

/** The lines of the block that is the file, if the reply has any block. Throws the remedy. */
export function fileAmong({ blocks, lead, outside }: ReturnType<typeof partsOf>, path: string, own: string[]) {
  if (!blocks.length) return undefined;
  const known = new Set(own.filter((line) => /\w/.test(line)));
  // Plain text seldom has fences, so a lone line such as "Here it is:" is taken for the model's own words.
  const isIntroduced = outside.length <= 1 && outside.every((line) => /\b(?:here|sure|updated)\b/i.test(line));
  const isDocument = DOCUMENT.test(path) || (PLAIN_TEXT.test(path) && !isIntroduced);
  // Beside the file, a reply may quote its old text or show how to use it.
  const isAnnounced =
    blocks.length === 1 && outside.length === lead.length && lead.every((line) => ANNOUNCES.test(line));
  const isExample = ({ language }: Block) => {
    if (DIFF.test(language)) return !/\.(?:diff|patch)$/i.test(path);
    if (SHELL.test(language)) return isDocument || !SCRIPT.test(path);
    return isDocument && !isAnnounced && !DOCUMENT_LANGUAGE.test(language);
  };
  const possible = blocks.filter((block) => !isExample(block));
  const changed = possible.filter(({ lines }) => !isSame(lines, own));
  const [best, second] = (changed.length ? changed : possible)
    .map(({ lines }) => ({ lines, kept: lines.filter((line) => known.has(line)).length }))
    .sort((one, other) => other.kept - one.kept);

  // The reply may be the bare file, whose fences are a part of it.
  const isOfFile = (line: string) => (known.has(line) && !best?.lines.includes(line)) || CODE.test(line);
  const isHeading = (line: string) => /^(?:#+ |---)/.test(line) && !line.includes(path) && !ANNOUNCES.test(line);
  const isBare = outside.some(isOfFile) || lead.some(isHeading);
  // Two blocks may be a passage before and after the change.
  const isInDoubt = possible.length > 1 && best && (best.kept <= 2 * (second?.kept ?? 0) || best.kept * 2 < known.size);
  if (!best || isBare || isInDoubt) throw new Error(UNCLEAR);
  return best.lines;
}

/** The line that closes the fence at `start`. */
function endOf(lines: string[], start: number, mark: string, own: string[]): number {
  const isLike = (line: string) => FENCE.exec(line)?.[2]?.startsWith(mark);
  const marks = lines.flatMap((line, at) => (at > start && isLike(line) ? [at] : []));
  const namesLanguage = (at: number) => Boolean(FENCE.exec(lines[at] ?? "")?.[3]?.trim());
  const [first, ...later] = possibleEnds(marks, namesLanguage);
  if (first === undefined) throw new Error("The code block is not closed, so the file may be incomplete.");
  if (!later.length) return first;

  const last = marks.length - 1;
  if (later.at(-1) === marks[last] && last <= own.filter(isLike).length) return marks[last] ?? first;
  // A fence that follows a blank line, a colon or a heading, and has text right below it, opens a block.
  const seemsToOpen = (at: number) =>
    namesLanguage(at) || (/^\s*$|:\s*$|^#+ /.test(lines[at - 1] ?? "") && /^\s*[^\s`~]/.test(lines[at + 1] ?? ""));
  const [likely, ...others] = possibleEnds(marks, seemsToOpen);
  if (likely !== undefined && !others.length) return likely;
  if (isSame(lines.slice(start + 1, first), own)) return first;
  throw new Error(UNCLEAR);
}

/** The marks at which a block can end, given that the fences inside it come in pairs and that no block is empty. */
function possibleEnds(marks: number[], opens: (at: number) => boolean): number[] {
  const ends: number[] = [];
  for (let next = 0; next < marks.length; next += 2) {
    const [at = 0, closer, following] = marks.slice(next, next + 3);
    if (!opens(at) && (closer === undefined || following !== closer + 1)) ends.push(at);
    if (closer === undefined || closer === at + 1 || opens(closer)) break;
  }
  return ends;
}

const isSame = (lines: string[], own: string[]) => lines.join("\n").trimEnd() === own.join("\n").trimEnd();
