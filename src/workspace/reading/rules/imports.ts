import { isAbsolute, posix } from "node:path";
import MarkdownIt from "markdown-it";
import { parentOf } from "../../files/paths.ts";
import type { ReadRule, RuleFile } from "./reader.ts";
import type { RuleSource } from "./sources.ts";

const HOPS = { claude: 4, cursor: 1 };
const IMPORTED_FILES = 50;
const MENTIONS_IN_FILE = 200;

const MENTION = /(?<![^\s*(])@((?:\\ |[^\s#]){1,500})/g;
const COMMENT = /<!--.*?(-->|$)/gs;
const PROSE_FILE = /\.(md|mdc|markdown|txt)$|(^|\/)[^./]+$/i;

// Emphasis and escapes stay off, since they would eat the marks in `__init__.md` and `a\ b.md`.
const parser = new MarkdownIt("zero", { html: true }).enable([
  ...["blockquote", "code", "fence", "heading", "html_block", "list"],
  ...["backticks", "html_inline"],
]);

/** The files that a rule brings in with `@path`, nearest first and each once. */
export async function importsOf(
  read: ReadRule,
  rule: RuleFile,
  { imports, base, root }: RuleSource,
): Promise<RuleFile[]> {
  if (!imports) return [];
  const reached = new Map([[rule.real, { file: rule, hops: 0 }]]);
  for (const { file, hops } of reached.values()) {
    if (hops === HOPS[imports] || !PROSE_FILE.test(file.path)) continue;
    const folders = imports === "cursor" ? [parentOf(file.real), base, root] : [parentOf(file.real)];
    for (const mention of mentionsIn(file.text)) {
      if (reached.size > IMPORTED_FILES) break;
      let next: RuleFile | undefined;
      for (const folder of folders) next ??= await read(isAbsolute(mention) ? mention : posix.join(folder, mention));
      if (next && !reached.has(next.real)) reached.set(next.real, { file: next, hops: hops + 1 });
    }
  }
  return [...reached.values()].slice(1).map(({ file }) => file);
}

/** The paths after an `@`, outside code and comments. */
function mentionsIn(text: string): string[] {
  if (!text.includes("@")) return [];
  const prose = parser
    .parse(text, {})
    .flatMap((token) => token.children ?? token)
    .filter(({ type }) => type === "text" || type === "html_block")
    .map(({ type, content }) => (type === "text" ? content : content.replace(COMMENT, "").replace(/`[^`]*`/g, "")));
  const paths = [...prose.join("\n").matchAll(MENTION)].map(([, path = ""]) =>
    path.replaceAll("\\ ", " ").replace(/[.,;:!?)*]+$/, ""),
  );
  return [...new Set(paths)].filter(Boolean).slice(0, MENTIONS_IN_FILE);
}
