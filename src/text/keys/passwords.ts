import { columnsIn } from "./columns.ts";
import { loginsIn } from "./logins.ts";
import { isPassword, PASSWORD_WORD, type Password, roleOf, type Writing } from "./password-look.ts";
import { isSettingsLine } from "./settings-lines.ts";

// A password has no form of its own, so it is found by the name that stands before it.

const pattern = (...parts: (RegExp | string)[]) =>
  new RegExp(parts.map((part) => (typeof part === "string" ? part : part.source)).join(""), "diy");

/** A line that a traceback quotes can lack its closing quote. In JSON inside a string, the quotes are escaped. */
const QUOTED =
  /(?:[bnru@]|rb)?(?<quote>"""|'''|\\?["'`])(?<quoted>(?:(?!\k<quote>)(?:\\.|[^\\\r\n])){1,300}(?=\k<quote>)|[^\s"'`]{8,300}(?=\r?\n|$))/;
const BARE = /(?<bare>[^\s"'`]\S{0,300})/;
const VALUE = `(?:${QUOTED.source}|${BARE.source})`;
const NAME_END = /(?:\\?["'`])?[\])]?/;
const TYPE = /(?:[ \t]*:[ \t]*[&\w][\w.<>[\]?'| ]{0,30}?| (?:string|text)|\[\d*\]| \{ get;[\w; ]{0,20} \})?/;
const WRAPPER = /(?:(?:\[\]byte|SecretStr|Secret|String::from|Some|Buffer\.from|new String)\(|Field\((?:default=)?)?/;
const SPACE = /[ \t]{0,40}/;
const SPACE_OR_BREAK = /[ \t]{0,40}(?:\(?\r?\n[ \t]{1,40})?/;

interface Way {
  /** What follows the name. */
  after: RegExp;
  /** What must stand before the name. */
  before?: RegExp;
  /** What the name must look like. */
  named?: RegExp;
  /** How to take a value that has no quotes. */
  bare?: Writing;
}

const CAPITALS = /^[A-Z\d_]+$/;

const WAYS: Way[] = [
  // password = "…", "password": "…", password == "…" and env.PASSWORD ?? "…".
  {
    after: pattern(
      NAME_END,
      TYPE,
      SPACE,
      /(?:[:?]?=|=>|<-|\|\|=?|\?\?=?|\?:|[=!]==?| or |\.(?:unwrap_or|orElse)\(|\.unwrap_or_else\(\|_\|)/,
      SPACE_OR_BREAK,
      WRAPPER,
      QUOTED,
    ),
  },
  { after: pattern(NAME_END, SPACE, ":", SPACE, QUOTED), before: /(?<!\? *["'`]?|\bcase ["'`]?)$/ },
  // getenv("PASSWORD", "…"), setPassword("…") and Gradle's storePassword "…".
  {
    after: pattern(/["'](?:,\s{0,40}(?:default ?[=:] ?)?|\) \{ )/, QUOTED),
    before: /(?:get|env|fetch|put|set|default|define|config|property|str|flag\.string|var|variable)\(\s*["']$/i,
  },
  // The default of an option in Python, and of a variable in Terraform.
  { after: pattern(/["'],[^()]{0,100}?\bdefault=/, QUOTED), before: /["']--$/ },
  { after: pattern(/" \{[^{}]{0,300}?\bdefault += /, QUOTED), before: /\bvariable "$/ },
  { after: pattern(/(?<=\b(?:set|with)_?password|\.password)\(/, QUOTED, /(?=["']\))/) },
  { after: pattern(/ +/, QUOTED), before: /(?:(?:^|\n)[ \t]*|#define +|\b(?:ENV|WITH|ENCRYPTED|LOGIN|with) +)$/ },
  // SQL's PASSWORD '…' and IDENTIFIED BY '…'.
  { after: pattern(/ +(?=')/, QUOTED), named: /^PASSWORD$/ },
  { after: pattern(/(?<=identified) +(?:with \w+ +)?by +(?=')/, QUOTED) },
  {
    after: pattern(/(?<=identified) +by +(?!random |values |password )"?(?<quoted>[^\s"';]{1,300})/),
    before: /\b(?:create|alter) user \S+ +$/i,
  },
  // XML, and the variables of Kubernetes.
  {
    after: pattern(/"?>(?:\s{0,40}<value>)?(?:<!\[CDATA\[)?(?<quoted>[^<>\r\n]{1,300}?)(?:\]\]>)?<\//),
    before: /<(?:\w+:|(?!string )\w+ (?:name|key)=")?$/,
  },
  // Android keeps its labels in <string name="…"> too, so a plain word is none.
  { after: pattern(/">(?<bare>[^\s<>]{1,300})<\//), before: /<string name="$/, bare: "word" },
  { after: pattern(/<\/key>\s{0,40}<string>(?<quoted>[^<>\r\n]{1,300})</), before: /<key>$/ },
  { after: pattern(/["'] +value=/, QUOTED), before: /\b(?:name|key)=["']$/ },
  { after: pattern(/["']?,?\s{1,80}"?value"?: */, VALUE), before: /(?:\bname|"key)"?: *["']?$/, bare: "setting" },
  // A value on the line below its name.
  { after: pattern(NAME_END, /:\r?\n +/, QUOTED, /(?!["']:)(?=["'])/), before: /(?:^|[\n{,]) *["']?$/ },
  { after: pattern(/:\r?\n +(?=\S*[^\s:,](?:\r?\n|$))/, BARE), before: /(?:^|\n) +$/, bare: "code" },
  // The settings of Redis and LDAP have no sign between name and value.
  { after: pattern(/[ \t]+/, BARE), before: /(?:^|\n)$/, named: /^(?:requirepass|bindpw|rootpw)$/, bare: "setting" },
  // A block in YAML, and a variable of make.
  { after: pattern(/: [|>]-?\r?\n +(?=\S+(?:\r?\n|$))/, BARE), bare: "setting" },
  { after: pattern(/ *[:?]= */, BARE), before: /(?:^|\n)(?:export )?$/, named: CAPITALS, bare: "setting" },
  // A default in a shell script, Compose or Spring.
  { after: pattern(/:[-=]?(?<quoted>[^\s{}"'?+][^\s{}"']{0,300})\}/), before: /\$\{$/ },
  // An option of a command.
  { after: pattern(/[ =]/, VALUE), before: /\s--$|\bENV +$/, bare: "word" },
  { after: pattern(NAME_END, SPACE, /(?<sign>=|:(?=\s))/, SPACE, BARE), before: /(?<!\$\{)$/, bare: "code" },
  // A variable that is set within a command. In a call, it would have a bracket or a comma beside it.
  {
    after: pattern(/=(?<quoted>[a-z][a-z-]{0,100})(?=[\s"']|$)/),
    before: /(?:^|\n)(?:[^\n(,]*[ "'=])?$/,
    named: CAPITALS,
  },
  // A query, and the pairs in a log's line.
  { after: pattern(/=(?<quoted>[a-z][a-z-]{0,100})(?=[\s"'&]|$)/), before: /(?:\w[?&]|\w=[^\s,(]+ )$/ },
  // A table with the names in its first column.
  { after: pattern(/[`*]* *\| *`?(?<bare>[^\s|`]{6,300})`? *\|/), before: /(?:^|\n) *\| *[`*]*$/, bare: "word" },
  // A sentence, as in a request.
  { after: pattern(/(?::\*\*|\*\*:)? (?:(?:is|was|to|is now):? )?/, /["'`]?(?<bare>[^\s"'`]{6,300})/), bare: "word" },
];

const WORD = new RegExp(`(?:${PASSWORD_WORD.source}|identified)[\\w-]{0,40}`, "gi");
const NAME_START = /(?:\w[\w.-]{0,80})?$/;

/** `columns` is for a piece of a longer text, whose tables can begin before the piece. */
export function passwordsIn(text: string, columns = columnsIn(text)): Password[] {
  const named = [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    let start = index;
    while (start > index - 80 && /[\w.-]/.test(text.charAt(start - 1))) start--;
    const name = (NAME_START.exec(text.slice(start, index))?.[0] ?? "") + word;
    const end = index + word.length;
    return roleOf(name) ? (passwordAfter(text, name, end) ?? []) : [];
  });
  return [...named, ...loginsIn(text), ...columns];
}

function passwordAfter(text: string, name: string, end: number): Password | undefined {
  const start = end - name.length;
  const lead = text.slice(Math.max(0, start - 40), start);
  for (const { after, before, named, bare } of WAYS) {
    if (named?.test(name) === false) continue;
    after.lastIndex = end;
    const found = after.exec(text);
    const [from, to] = found?.indices?.groups?.quoted ?? found?.indices?.groups?.bare ?? [];
    if (from === undefined || before?.test(lead) === false) continue;
    const isQuoted = found?.groups?.quoted !== undefined;
    const isSetting = !isQuoted && bare === "code" && isSettingsLine(text, start, end);
    const writing = isQuoted ? "quoted" : isSetting ? "setting" : (bare ?? "code");
    const value = isQuoted ? text.slice(from, to) : bareValue(text.slice(from, from + 300), writing);
    if (isPassword(name, value, writing)) return { name, value, span: [from, from + value.length] };
  }
  return undefined;
}

/** A setting runs to the end of its line. Elsewhere a value is one word, without the marks that close what is around it. */
function bareValue(rest: string, writing: Writing): string {
  if (writing === "setting") return rest.replace(/(?:[ \t]+[#;]|[\r\n]).*/s, "").trimEnd();
  return rest.replace(/(?:\s|\\[rn]|["'`]|&\w+=|\)\.\w+\(|<\/).*/s, "").replace(/[,;.:)\]}]+$/, "");
}
