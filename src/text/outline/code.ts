import { definedIn, NOT_CODE } from "../definitions.ts";
import { endOf, FUNCTION, indentOf, LEADS } from "./indentation.ts";
import type { Outline, Part } from "./part.ts";

const LONGEST_HEADER = 300;
const SIGNATURE_LINES = 40;
const DEEPEST = " ".repeat(100);

const IMPORT =
  /^\s*(?:import\b|from \S+ import\b|(?:pub(?:\(\w+\))? )?use |using [\w .=]+;|package |extern crate |# ?include\b|require\b|(?:const|let|var) .*\brequire\(|if [\w.]*TYPE_CHECKING:)/;
const CLASS =
  /^[^(=]*\b(?:class|impl|trait|interface|namespace|mod|module|object|record|extension)[ <]|^\s*(?:\w+\.)?(?:describe|context|suite)\b/;
const TEST =
  /^\s*(?:(?:async )?def test|func Test|(?:it|test)(?:\.\w+)?[( ]["'`]|#\[(?:\w+::)?test\]|@Test\b|\[(?:Fact|Test)\]|TEST\w*\()/;
const ASSIGNED_FUNCTION = /([\w$]+)\s*[:=]\s*(?:async\b\s*)?(?:function\b|\(|\w+ =>)/;
const CALLED = /([\w$]+)\s*(?:<[^()]*>)?\(/;
/** C# writes its attributes in brackets, and C and C++ may put a return type or a template on a line of its own. */
const BEFORE_SIGNATURE =
  /^\s*(?:\[[A-Z].*\]|template ?<.*|(?:static|inline|const|unsigned|struct|void|int|char|bool|\w+_t)\b[\w *]*)$/;

/** The functions, classes and statements of source code, or of any indented text. `text` has LF line endings. */
export function codeOutline(text: string): Outline {
  const lines = shapeOf(text);
  const isTests = lines.filter((line) => TEST.test(line)).length >= 3;
  return { kind: isTests ? "tests" : "code", parts: partsIn(lines, 0, lines.length) };
}

/** The lines, with those moved in that stand at the margin although they are inside a function. */
function shapeOf(text: string): string[] {
  const hasBraces = /\)\s*\{$/m.test(text) && /^\}/m.test(text);
  const lines = text
    .replace(NOT_CODE, (found) => found.replace(/\n.*/g, `\n${DEEPEST}_`))
    .split("\n")
    .map((line) => line.slice(0, LONGEST_HEADER))
    // These are Rust's bounds, and labels such as `public:`.
    .map((line) => (hasBraces ? line.replace(/^(\s*)where$/, "$1{").replace(/^(\s*)\w+:$/, "$1//") : line));
  let below = "";
  for (let at = lines.length - 1; at >= 0; at--) {
    const line = lines[at] ?? "";
    if (/^\s*(?:\/\/|#)/.test(line)) lines[at] = indentOf(line).length < below.length ? below + line.trim() : line;
    else if (line.trim()) below = indentOf(line) + (/^\s*[)\]}]/.test(line) ? " " : "");
  }
  return lines;
}

function partsIn(lines: string[], start: number, limit: number): Part[] {
  const nextText = (at: number) => {
    while (at < limit && !lines[at]?.trim()) at++;
    return at;
  };
  const leads = (line = "") => (LEADS.test(line) || BEFORE_SIGNATURE.test(line)) && !IMPORT.test(line);
  const parts: Part[] = [];
  for (let from = start; from < limit; ) {
    let head = nextText(from);
    let end = endOf(lines, head, limit);
    while (end < limit && lines[end]?.trim() && leads(lines[head]) && !isAnnotatedMember(lines[head])) {
      head = end;
      end = endOf(lines, head, limit);
    }
    const to = Math.min(limit, nextText(end));
    const body = Math.min(to, bodyOf(lines, head, end));
    const header = lines[head] ?? "";
    const kind = kindOf(header);
    const name = kind === "import" ? undefined : nameOf(header, kind === "function" && end > head + 1);
    parts.push({ kind, name, from, to, header: [Math.min(head, body), body], inner: () => partsIn(lines, body, to) });
    from = to;
  }
  return parts;
}

/** Such as `@Override public void run() {`. */
const isAnnotatedMember = (line = "") => /^\s*@\w+ .*[{;]$/.test(line);

/** The line after a signature, which may be wrapped. */
function bodyOf(lines: string[], head: number, end: number): number {
  let open = 0;
  for (let at = head; at < Math.min(end, head + SIGNATURE_LINES); at++) {
    const line = lines[at] ?? "";
    open += line.split("(").length - line.split(")").length;
    if (open <= 0 || line.endsWith("{")) return at + (lines[at + 1]?.trim() === "{" ? 2 : 1);
  }
  return head + 1;
}

function kindOf(header: string): Part["kind"] {
  if (IMPORT.test(header)) return "import";
  if (LEADS.test(header) && !isAnnotatedMember(header)) return "other";
  if (CLASS.test(header) && !/\b(?:function|def|fn|func) /.test(header)) return "class";
  return FUNCTION.test(header) || /\(|\bdo$/.test(header) ? "function" : "other";
}

function nameOf(header: string, isFunction: boolean): string | undefined {
  const implemented = /^\s*impl\b(?:<.*?>)? (?:.* for )?(\w+)/.exec(header)?.[1];
  // In C, `struct node *find(` defines `find`.
  const defined = implemented ?? definedIn(isFunction ? header.replace(/\b(?:struct|enum) /g, "") : header);
  if (defined || !isFunction) return defined ?? /^\s*["']?([\w$]+)["']?\s*[:=]/.exec(header)?.[1];
  return (ASSIGNED_FUNCTION.exec(`${header.split("(", 1)[0]}(`) ?? CALLED.exec(header))?.[1];
}
