import type { Span } from "./forms.ts";
import { holdsNothing, isCommon, isRandom } from "./ordinary.ts";

// Tells a password from the names, labels and expressions that also follow a password's name.

export interface Password {
  name: string;
  value: string;
  span: Span;
}

/**
 * How a value is written. A `setting` has no quotes and cannot be code, `code` has none and may be an expression, and a
 * `word` is part of a sentence or a command.
 */
export type Writing = "quoted" | "setting" | "code" | "word";

/**
 * What a name says of its value. `DB_PASSWORD` is a `login`, which says whose password it is. `password` and
 * `resetPassword` are a `password`, and may also name a form's field or its label. `token` is a `hint`.
 */
type Role = "login" | "password" | "hint";

export const PASSWORD_WORD =
  /pass|pwd?(?![a-z]{2})|psk|secret|token|credential|(?:api|access|signing|encryption|master|app|auth)[_-]?key/;

const ENDING = "(?:_(?:confirmation|prod|production|live|dev|staging|test|default|old|new))?$";
const OWNER =
  "(?:^|_)(?:db|database|datasource|pg|postgres|postgresql|mysql|mariadb|mongo|mongodb|redis|rabbitmq|smtp|mail|host|ftp|ldap|bind|proxy|admin|root|store|keystore|truststore|jwt|client|session|cookie|app|api|webhook|ssh|become|wifi)";
const LOGIN = new RegExp(
  `(?:${OWNER}_?(?:password|passwd|pass|pwd|pw|secret)|secret_?key(?:_base)?|^identified|^requirepass)${ENDING}`,
);
const PASSWORD = new RegExp(`(?:password|passwd|pass_?phrase|(?:^|_)(?:secret|psk))${ENDING}`);
const HINT = new RegExp(
  `(?:(?:^|_)(?:pass|pwd|pw|token|credentials?)|(?:api|access|signing|encryption|master|app|auth)_?key)${ENDING}|(?:password|secret)s?(?:_|$)`,
);

const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z]+/g, "_")
    .replace(/^_|_$/g, "");

export function roleOf(name: string): Role | undefined {
  const words = wordsOf(name);
  return LOGIN.test(words) ? "login" : PASSWORD.test(words) ? "password" : HINT.test(words) ? "hint" : undefined;
}

/** A template, a format, a variable or markup. */
const FILLED_IN =
  /\$\{[\w.-]+(?:[}:([ ]|$)|\$\([\w-]+[ )]|#\{[\w@]|\{\{.*\}\}|^\{\{|\{%.*%\}|<%[= ]|<\?php|<\/\w+>|\{[\w.]*\}|^\$(?!\w*\d\d)[\w:]+(?:->\w+)*$|^\$\d$|%\(\w+\)[a-z]|^%\w+(?:\(.*\))?%$|(?:^|[ :=])%[a-z](?![A-Za-z\d])|^@[\w.]+@$|^<.*>$|^\[.*\]$|^\(.*\)$|\[hidden-key|^[\W_]+$/u;
/** An address, a selector, a pattern, a file, or the rules for a form's field. */
const NOTATION =
  /^[a-z][\w+.-]*:\/\/|^[#.][a-z][a-zA-Z_-]*\d?$|^\w*\[[\w-]+[=\]]|^\^.*\$$|\(\?[:=!]|\[(?:a-z|A-Z|0-9)|\\[dws][+*{]|^[a-z_]+(?::[\w,]+)?(?:\|[a-z_]+(?::[\w,]+)?)+$|^[\w./-]+\.(?:html?|[jt]sx?|json|ya?ml|txt|py|rb|php|go|pem|key|svg|png|vue)$|^--?[a-z][a-z-]*$|^[a-z]+\(\d+\)$|^(?:\\[a-z\d]{1,5})+$/;
const KEYWORD =
  /^(?:str|string|text|bytes|char|varchar|int|number|bool|boolean|object|function|any|unknown|required|optional|hidden|invalid|missing|empty|blank|wrong|incorrect|error|value|redacted|filtered|masked|encrypted|plain|lock|include|omit|same-origin|bcrypt|argon2\w*|md5|sha-?\d+|pbkdf2\w*|scram-sha-256|base64|utf-?8)$/i;
const TRANSLATION =
  /^(?:passwort|kennwort|wachtwoord|senha|palavra-passe|clave|contrasenya|passord|adgangskode|kodeord|salasana|heslo|geslo|lozinka|parol[ae]?|parool|sandi)$/i;
const NAMES_ONE = /(?:^|_)(?:passwords?|passwd|passphrase|pass|pwd|pw|secrets?|tokens?|key|credentials?|hash)(?:_|$)/;
/** `errors.password` holds a message, `showPassword` a label, and Helm's `existingSecret` the name of a secret. */
const ABOUT_ONE = /(?:^|_)(?:errors?|show|hide|toggle|forgot|reset|change)_password$|(?:^|_)existing_secret$/;
const IN_A_SENTENCE =
  /\b(?:a|an|the|is|are|be|was|not|no|too|to|of|or|and|for|in|at|with|your|must|should|does|de|la|le|est|es|ist|nicht)\b/;

export function isPassword(name: string, value: string, writing: Writing): boolean {
  const role = roleOf(name);
  if (value.length < 4 || value !== value.trim() || holdsNothing(value)) return false;
  // A generated password can hold anything, also what looks like a call or a format.
  if (role !== "hint" && isNoise(value) && (writing === "quoted" || writing === "setting")) return true;
  if ([FILLED_IN, NOTATION, KEYWORD, TRANSLATION].some((pattern) => pattern.test(value))) return false;
  if (writing !== "quoted" && isExpression(value, writing)) return false;
  if (role === "hint" && writing === "quoted" && SHORT_NAME.test(wordsOf(name)) && isChosen(value)) return true;
  if (role === "hint")
    return isMixed(value) && isRandom(value) && !(writing !== "quoted" && /^[\w.]+$/.test(value) && isName(value));
  if (/\s/.test(value)) return isPhrase(value);
  if (writing === "word" || writing === "code") return isUnlikeCode(value);
  if (/^\d+$/.test(value)) return true;
  if (isCommon(value)) return false;
  if (isRandom(value) && !isName(value)) return true;
  // A label in another script, the name of a variable, or a form's second field.
  if (/^[^\d!-/:-@]*[^ -~]\D*$|^[A-Z]+(?:_[A-Z\d]+)+$|password_?\d$/u.test(value)) return false;
  if (/\d\d|\d$|[!@#$%^&*+=?~|;<>[\]{}()]./.test(value) && !/-v\d$/.test(value)) return true;
  const words = wordsOf(value);
  if (ABOUT_ONE.test(wordsOf(name)) || isOwnName(name, words) || /\w\.\w*(?:pass|secret)/i.test(value)) return false;
  // With a capital it may be a label, such as "Passwort" or "Required".
  return role === "login" || !(NAMES_ONE.test(words) || /^\p{Lu}\p{Ll}+\W?$|[./:]/u.test(value));
}

/** `pass` can also be a compiler's or a test's, so its value must look like a password that someone chose or was given. */
const SHORT_NAME = /(?:^|_)(?:pass|pwd|pw)$/;
const isChosen = (value: string) =>
  /^[a-z]{4}(?: [a-z]{4}){3}$/.test(value)
    ? isPhrase(value)
    : isUnlikeCode(value) && /[A-Za-z]\d\d|[!@#$%^&*]/.test(value);

/** As in `RESET_PASSWORD = "auth/reset-password"` and `clientSecret: "client_secret"`. */
function isOwnName(name: string, words: string): boolean {
  const own = wordsOf(name.slice(name.lastIndexOf(".") + 1));
  return `_${words}_`.includes(`_${own}_`) || own.replaceAll("_", "").endsWith(words.replaceAll("_", ""));
}

/** Whether a value is so unlike any word or name that it is a password wherever it stands. */
export const isUnmistakable = (value: string) =>
  value.length >= 8 && isMixed(value) && isRandom(value) && !isName(value) && !holdsNothing(value);

/** The same for a string that has no name at all. It must have capitals too, which a hash or a version has not. */
export const looksLikePassword = (value: string) =>
  isUnmistakable(value) && /[A-Z]/.test(value) && /[a-z]/.test(value) && isPassword("password", value, "quoted");

const isMixed = (value: string) => /^[!-~]{8,}$/.test(value) && /\d/.test(value) && /[A-Za-z]/.test(value);

/** Small letters, capitals and digits take turns, and make few words. */
function isNoise(value: string): boolean {
  if (!/^[!-~]{10,}$/.test(value) || /\$\{.*\}|\{\{.*\}\}|a-z|0-9|:\/\/|\\[xu]|hidden-key/.test(value)) return false;
  const turns = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g) ?? [];
  const words = value.match(/[A-Z]?[a-z]{3,}|[A-Z]{4,}/g)?.filter((word) => /[aeiou]/i.test(word)) ?? [];
  return turns.length >= 3 && words.join("").length < value.length / 2 && !NAMES_ONE.test(wordsOf(value));
}

/** Such as `base64UrlEncode` or `sha256_hash`: mostly whole words. */
function isName(value: string): boolean {
  if (!/^[A-Za-z_][\w.-]*$/.test(value) || /[a-z][013-7][a-z]+\d/.test(value)) return false;
  const words = value.match(/[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])/g)?.filter((word) => /[aeiouy]/i.test(word)) ?? [];
  return words.join("").length >= value.replace(/[_.-]/g, "").length * 0.65;
}

function isExpression(value: string, writing: Writing): boolean {
  // YAML's aliases, tags and blocks, and calls, indexes and members.
  if (/^[*&!][A-Za-z_][\w-]*(?:$|[ .([])|^[|>][-+\d]*$|^[[{(<]/.test(value)) return true;
  if (/^[\w$@:.?!>-]+[([<](?:$|[\w$"'&*:@[(]*(?:$|[\s"'.,()[\]>=]))/.test(value)) return true;
  if (writing === "setting") return /^(?:self|this|var|local|process|os|settings|config|env)\./.test(value);
  return /^[$@:]*[A-Za-z_]\w*(?:(?:[?!&]?\.|->|::)[A-Za-z_$]\w*)+[!?]?$|^[$@:]+[A-Za-z_]+\d?$|^[-+~/\\,]|^0x|[{}|<>]/.test(
    value,
  );
}

/** For a value with no quotes, which could be a variable or the next word of a sentence. */
function isUnlikeCode(value: string): boolean {
  if (isNoise(value)) return true;
  if (!/^[!-~]{6,}$/.test(value) || !/[A-Za-z]/.test(value) || !/\d/.test(value)) return false;
  if (/[A-Za-z\d][!@#$%^&*]/.test(value)) return true;
  if (NAMES_ONE.test(wordsOf(value)) && !/\d{3}$/.test(value)) return false;
  return (
    (isRandom(value) && !isName(value)) ||
    /^[A-Za-z][A-Za-z-]{4,}(?<!base|uint|float|bytes|value|string|param|input|field)\d+$/i.test(value)
  );
}

/** Four or more small words that make no sentence, as in "correct horse battery staple". */
const isPhrase = (value: string) =>
  /^[a-z\d]+(?: [a-z\d]+){3,}$/.test(value) && !IN_A_SENTENCE.test(value) && !NAMES_ONE.test(wordsOf(value));
