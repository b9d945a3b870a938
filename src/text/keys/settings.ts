import { parseEnv } from "node:util";
import { parseAllDocuments } from "yaml";
import { isRandom, kindOfName, type NameKind } from "./ordinary.ts";

// Reads a secret file as names and values. Where programs would read a line differently, it gives every reading.

export interface Setting {
  /** Empty for a value that stands alone. */
  name: string;
  value: string;
  /** The name of the object that holds it, as `passwords` in `passwords: {admin: …}`. */
  section?: string;
  /** Given where the format says more about the value than its name does. */
  kind?: NameKind;
  /** An old password is often kept in a comment. */
  isComment?: boolean;
}

const ARMOURED = /-----BEGIN ([A-Z\d ]+)-----(.*?)-----END \1-----/gs;

/** `file` is the file's name, without its folder. */
export function settingsIn(file: string, content: string): Setting[] {
  const text = content.replace(/\r\n?/g, "\n");
  if (/netrc/i.test(file)) return inNetrc(text);
  if (/pgpass|htpasswd/i.test(file)) return inColonRows(text);
  if (/\.xml\b/i.test(file)) return inXml(text);
  if (/\.csv\b/i.test(file)) return inCsv(text);
  const structured = inJson(text) ?? (/\.ya?ml\b|^(?:kube)?config$/i.test(file) ? inYaml(text) : undefined);
  if (structured) return structured;
  if (/^\.env|\.env\b|^\.(?:flaskenv|dev\.vars)/i.test(file)) return [...inDotenv(text), ...inLines(text)];
  // A token can hold = or :, or start with #, and so look like something else.
  const whole = text.trim();
  const isToken = /^\S+$/.test(whole) && !/^#?[\w./:-]+=[^=]|^[A-Z_]+=$|^\w+:\/\//.test(whole);
  if (!isToken) return inLines(text);
  return [...inLines(text).map(({ value }) => ({ name: "", value })), { name: "", value: whole, kind: "secret" }];
}

/** The parts of a value that is JSON, has several lines, or is put together from variables. */
export function settingsInside(setting: Setting): Setting[] | undefined {
  const { name, value } = setting;
  const json = inJson(value, name);
  if (json) return json;
  if (/^\[\s*["'].*\]$|^\{.*=\s*["'].*\}$/s.test(value))
    return [...value.matchAll(/(?:([\w-]+)\s*=\s*)?(["'])(.*?)\2/g)].map((found) => ({
      name: found[1] ?? name,
      value: found[3] ?? "",
    }));
  if (value.includes("-----BEGIN ")) return inKeys(value.replace(/\\r|\\n/g, "\n"));
  if (value.includes("\n")) return [...inLines(value), ...linesOf(value).map((value) => ({ ...setting, value }))];
  const fallback = /^\$\{\w+:?[-=](.*)\}$/.exec(value)?.[1];
  return fallback === undefined ? undefined : [{ ...setting, value: fallback }];
}

const linesOf = (text: string) => text.split("\n").filter((line) => line.trim());

function inDotenv(text: string): Setting[] {
  return Object.entries(parseEnv(text)).flatMap(([name, value = ""]) => (isName(name) ? { name, value } : []));
}

/** A line of base64 can end in `=`, like a name with no value. */
const isName = (name: string) => /^[\w.-]+$/.test(name) && !(name.length >= 16 && /[a-z]/.test(name) && isRandom(name));

function inJson(text: string, name = ""): Setting[] | undefined {
  try {
    return /^\s*[[{]/.test(text) ? leavesOf(JSON.parse(text), name, "") : undefined;
  } catch {
    return undefined;
  }
}

function inYaml(text: string): Setting[] | undefined {
  try {
    // With this schema, 0123 stays as it is written.
    const documents = parseAllDocuments(text, { schema: "failsafe", logLevel: "silent" });
    if (documents.some(({ errors }) => errors.length)) return undefined;
    const comments = inLines(text.replace(/^(?![ \t]*#).*/gm, ""));
    return [...documents.flatMap((document) => leavesOf(document.toJS(), "", "")), ...comments];
  } catch {
    return undefined;
  }
}

function leavesOf(node: unknown, name: string, section: string): Setting[] {
  if (Array.isArray(node)) return node.flatMap((each) => leavesOf(each, name, section));
  if (typeof node !== "object" || node === null) return [{ name, section, value: String(node ?? "") }];
  const own = Object.entries(node);
  // Kubernetes and Terraform list variables as {name: …, value: …}.
  const label = "name" in node && typeof node.name === "string" ? node.name : name;
  return own.flatMap(([key, each]) => (key === "value" ? leavesOf(each, label, "") : leavesOf(each, key, name)));
}

const QUOTED = /"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^']*'/.source;
const ASSIGNMENT = new RegExp(
  [
    /^[ \t]*(?<comment>[#;]+[ \t]*|\/\/ +)?(?:export +|set +|\$env:)?/.source,
    // npm puts the registry before the name.
    /(?:\/\/\S+?:(?=\w+ *=)|@[\w-]+:)?(?:["'](?:[\w.-]+[: ])*)?(?<name>[\w.-]{1,200})["']?[ \t]*(?<sign>=|:(?!\/\/))[ \t]*/
      .source,
    `(?:(?<quoted>${QUOTED})[,;]?[ \\t]*(?:(?:#|//).*)?$|(?<bare>\\[\\n[^\\]]*\\]|.*))`,
  ].join(""),
  "gm",
);

/** Dotenv, shell, ini, TOML and properties files, and key files. */
function inLines(text: string): Setting[] {
  const settings = inKeys(text);
  const rest = text.replace(ARMOURED, "").replace(ASSIGNMENT, (line, ...found) => {
    const { comment, name = "", sign, quoted, bare = "" }: Record<string, string | undefined> = found.at(-1);
    if (!isName(name) || /^=+$/.test(bare)) return line;
    // After a colon, a comment is more often a sentence than a setting.
    if (comment && sign === ":" && /\s/.test(bare.trim())) return "";
    const values = quoted ? unquoted(quoted) : [bare.replace(/\s[#;].*/, "").trim()];
    const readings = new Set(values.flatMap((value) => [value, value.replace(/\\([^\w\s]|[\\])/g, "$1")]));
    for (const value of readings) settings.push({ name, value, isComment: Boolean(comment) });
    return "";
  });
  const lines = linesOf(rest).flatMap((line) => (/^\s*(?:[#;]|\[.*\]\s*$)/.test(line) ? [] : line.trim()));
  return [...settings, ...lines.flatMap(inLooseLine)];
}

function unquoted(quoted: string): string[] {
  const marks = /^(?:"""|''')/.test(quoted) && quoted.length >= 6 ? 3 : 1;
  const inner = quoted.slice(marks, -marks);
  return quoted.startsWith('"') ? [inner, inner.replaceAll("\\n", "\n")] : [inner];
}

/** In a sentence or a command, a word counts if it is random, or if it is the last and follows a secret's name. */
function inLooseLine(line: string): Setting[] {
  const words = line.split(/\s+/);
  if (words.length === 1) return [{ name: "", value: line }];
  return words.map((word, at) => {
    const [name = "", value] = [words[at - 1], word.replace(/^["']|["',;]+$/g, "")];
    const isNamed = at === words.length - 1 && kindOfName(name) === "secret";
    return isNamed ? { name, value, kind: "secret" } : { name: "", value, kind: "setting" };
  });
}

/** The lines of each private key. Certificates and public keys are no secrets. */
function inKeys(text: string): Setting[] {
  return [...text.matchAll(ARMOURED)]
    .filter(({ 1: label = "" }) => !/CERTIFICATE|PUBLIC|CRL|PARAMETERS/.test(label))
    .flatMap(({ 2: body = "" }) => body.replace(/\\r|\\n/g, "\n").match(/(?<!\S)[A-Za-z\d+/=]{8,}(?!\S)/g) ?? [])
    .map((value) => ({ name: "", value, kind: "secret" }));
}

function inNetrc(text: string): Setting[] {
  return [...text.matchAll(/(?<!\S)(login|password|account)\s+(?:"((?:[^"\\]|\\.)*)"|(\S+))/g)].map(
    ({ 1: name = "", 2: quoted, 3: bare = "" }) => ({ name, value: quoted?.replace(/\\(.)/g, "$1") ?? bare }),
  );
}

/** The password comes last, after the user, who serves as its name. */
function inColonRows(text: string): Setting[] {
  return linesOf(text).flatMap((line): Setting[] => {
    const [value, name] = (line.match(/(?:[^:\\]|\\.)+/g) ?? []).reverse();
    if (!value || !name) return [];
    const passwords = [value, value.replace(/\\(.)/g, "$1")].map((value): Setting => ({ name, value, kind: "secret" }));
    return [...passwords, { name: "", value: name, kind: "setting" }];
  });
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function inXml(text: string): Setting[] {
  return [...text.matchAll(/<([\w:.-]+)([^<>]*)>(?:<!\[CDATA\[(.*?)\]\]>|([^<]*))/gs)].flatMap((found) => {
    const { 1: tag = "", 2: inside = "", 3: data, 4: content = "" } = found;
    const attributes = [...inside.matchAll(/([\w:.-]+)\s*=\s*(["'])(.*?)\2/g)].map(
      ({ 1: name = "", 3: value = "" }) => ({ name, value }),
    );
    const label = attributes.find(({ name }) => /^(?:name|key)$/.test(name));
    return [...attributes.filter((each) => each !== label), { name: "value", value: (data ?? content).trim() }]
      .filter(({ value }) => value)
      .map(({ name, value }) => ({ name: name === "value" ? (label?.value ?? tag) : name, value }))
      .flatMap((each) => [each, { ...each, value: each.value.replace(/&(\w+);/g, (all, it) => ENTITIES[it] ?? all) }]);
  });
}

function inCsv(text: string): Setting[] {
  const [header = [], ...rows] = linesOf(text).map((line) =>
    [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map((cell) => cell[1]?.replaceAll('""', '"') ?? cell[2]),
  );
  return [
    ...header.map((value = ""): Setting => ({ name: "", value, kind: "setting" })),
    ...rows.flatMap((row) => row.map((value = "", at) => ({ name: header[at] ?? "", value }))),
  ];
}
