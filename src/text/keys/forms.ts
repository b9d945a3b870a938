// The keys that secretlint does not find. Each pattern's first group is the key.

export type Span = [from: number, to: number];

interface Form {
  pattern: RegExp;
  /** Where the pattern also matches ordinary code, this tells the two apart. */
  isKey?(found: string, before: string): boolean;
}

const FORMS: Form[] = [
  // The password in scheme://user:password@host. It can hold an @ or a slash.
  {
    pattern:
      /:\\?\/\\?\/[^\s:/?#"'`<>[\]\\]{0,200}:((?:[^\s"'`<>\\/]|\b'\b){1,300}|[^\s"'`<>\\@]{1,300})@(?=[\w[${%/])(?!sha256:)/dg,
    isKey: (found, before) => isPassword(found) && !(/(?:http|ws)s?$/i.test(before) ? WEB_PORT : PORT).test(found),
  },
  // The same in Go's user:password@tcp(host).
  { pattern: /\w:([^\s"'`<>\\:\]]{1,200})@(?:tcp|unix)\(/dg, isKey: isPassword },
  // A password among the options of an address or of a connection string.
  {
    pattern:
      /[?&;] ?(?:password|passwd|pwd)=(?<=(?::\/\/\S{1,500}|\b(?:server|host|data source)=[^\n"'`]{1,500}))([^\s"'`<>\\&;]{1,200})/dgi,
    isKey: isPassword,
  },
  {
    pattern: /\b(?:password|pwd)=([^\s"'`<>\\;]{1,200});(?=[^\n"'`]{0,500}\b(?:server|host|data source)=)/dgi,
    isKey: isPassword,
  },
  {
    pattern: /\b(?:host|dbname)=[^\s,]{1,200}(?: \w+=[^\s,]{1,200}){0,9} password=([^\s"'`<>\\]{1,200})/dg,
    isKey: isPassword,
  },
  // A user and a password in HTTP's header.
  {
    pattern: /\bBasic ([A-Za-z\d+/]{11,400}={0,2})(?![\w+/=])/dg,
    isKey: (found) => /^[\w.@+-]+:[ -~]{4,}$/.test(Buffer.from(found, "base64").toString("latin1")),
  },
  // A token in the user's place.
  { pattern: /:\/\/([\w-]{20,300}):?@/dg, isKey: looksRandom },
  // OpenRouter, Anthropic, NVIDIA, Google, Bedrock, xAI, Groq, Cerebras, Perplexity, Together and Hugging Face.
  { pattern: /(?<![\w-])((?:sk-or-v\d-|sk-ant-[a-z]+\d+-|nvapi-|AIza|ya29\.|tgp_v\d_)[\w-]{32,})/dg },
  { pattern: /(?<![\w-])((?:sk-|xai-|gsk_|csk-|pplx-|hf_)[A-Za-z\d]{32,})(?![\w-])/dg },
  { pattern: /(?<![\w-])((?:ABSK|bedrock-api-key-)[A-Za-z\d+/]{60,}=*)/dg },
  // GitHub's, also with other text right after it, as when `cat` joins two files.
  { pattern: /(?<![\w-])(gh[pousr]_[A-Za-z\d]{36,255})/dg },
  // Many providers start their keys as OpenAI does.
  { pattern: /(?<![\w-])((?:sk[-_]|AQ\.)[\w-]{24,})/dg, isKey: looksRandom },
  // Azure's storage keys and signatures.
  { pattern: /\b(?:AccountKey=|SharedAccessKey=|sig=)([A-Za-z\d+/%]{40,}={0,2})/dg },
  { pattern: /(?<![A-Za-z\d+/])([A-Za-z\d+/]{76}\+ASt[A-Za-z\d+/]{6}==)/dg },
  // Most providers' keys have no form of their own, so they are known by the name that they are given.
  {
    pattern:
      /(?:(?:(?:api|access|account|secret|storage|subscription)[_-]?key|token|secret|_pat)\\?["'`\]]{0,2}(?:: \w+)? {0,20}(?::=|=>|[:=]) {0,20}\\?["'`]?|\bBearer )([\w+/-][\w+/.-]{19,2000}={0,2})(?![\w+/.(-])/dgi,
    isKey: (found) => looksRandom(found) && !(PROPERTY.test(found) && !/[A-Za-z\d]{20}/.test(found)),
  },
];

export function keysByForm(text: string): Span[] {
  return FORMS.flatMap(({ pattern, isKey }) =>
    [...text.matchAll(pattern)].flatMap(({ 1: found = "", index, indices }) =>
      indices?.[1] && (isKey?.(found, text.slice(Math.max(0, index - 5), index)) ?? true) ? [indices[1]] : [],
    ),
  );
}

/** Such as `${password}`, `$PASSWORD`, `%s`, `{0}`, `[password]` or `****`. */
const FILLED_IN =
  /\$[{(]|\{\D.*\}|^\{\d*\}$|^\$(?!\w*\d\d)\w+(?:->\w+)*$|^%(?:\(\w+\))?[a-z]$|^%\w+%$|^\[.*\]$|^[\W_]+$/;
const STANDS_FOR_ONE =
  /^\W?(?:your|my|db)?[-_]?(?:pass(?:word|wd)?|pwd|secret|token|api[-_]?key|x+|x-oauth-basic)\W?$/i;
/** In http://host:8080/people/@ada, the colon starts a port. */
const WEB_PORT = /^(?:\d{0,5}|port|\$\w+|%[a-z])[/?]|:\/\//i;
const PORT = /^(?:\d{0,5}|port|\$\w+|%[a-z])(?:\?|\/(?:.*[/=]|$))|:\/\//i;
/** Such as `process.env.S3_KEY_B64`. */
const PROPERTY = /^[a-z]{2,12}(?:\.[A-Za-z_]\w*)+$/;

function isPassword(found: string): boolean {
  return ![FILLED_IN, STANDS_FOR_ONE].some((pattern) => pattern.test(found));
}

/** Names are made of words. In a key, digits, capitals and small letters take turns every few characters. */
function looksRandom(found: string): boolean {
  const runs = found.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const turns = found.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)/g) ?? [];
  return turns.length >= 6 || (turns.length >= 1 && runs.join("").length < runs.length * 2.5);
}

/** From a BEGIN line to an END line. Output that was cut, as by `head` or `tail`, has only one of them. */
const PRIVATE_KEY = [
  /PRIVATE KEY(?: BLOCK)?-----((?:(?!-----).){40,20000})(?=-----+END)/dgs,
  /BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:\W{0,20}(?:\\[rn]\W{0,20})*(?=([A-Za-z\d+/]{20,}=*|[A-Za-z\d+/]+=+))\2)+(?:\r?\n(?:[A-Za-z\d+/]{4}){1,4}$)?)/dgm,
  /-----END (?=[A-Z ]{0,20}PRIVATE KEY)(?<=^((?:[ \t]*[A-Za-z\d+/=]{4,}\r?\n)+)[ \t]*-----END )/dgm,
];
const BASE64 = /(?<!\\)[A-Za-z0-9+/=]{4,}/g;

/** Each private key as its lines, so that it can be indented, commented out or joined from strings. */
export function privateKeys(text: string): Span[][] {
  if (!text.includes("PRIVATE KEY")) return [];
  return PRIVATE_KEY.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ 1: body = "", indices }) => {
    const at = indices?.[1]?.[0] ?? 0;
    const lines = [...body.matchAll(BASE64)].map(({ 0: run, index }): Span => [at + index, at + index + run.length]);
    const encoded = lines.reduce((sum, [from, to]) => sum + (to - from >= 40 ? to - from : 0), 0);
    return encoded > body.length / 3 ? [lines] : [];
  });
}
