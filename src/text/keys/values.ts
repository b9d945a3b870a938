import { keysByForm, privateKeys } from "./forms.ts";
import type { Known } from "./known.ts";
import { holdsNothing, isCommon, isOrdinary, isRandom, kindOfName, type NameKind } from "./ordinary.ts";
import { secretlintKeys } from "./secretlint.ts";
import { type Setting, settingsInside } from "./settings.ts";

// Picks the secrets out of the settings of a secret file, or of the environment.

const LEAST = 8;
/** A longer value is hidden in pieces, since a large text is searched in windows. */
const PIECE = /.{1,8000}/gs;

/** The secrets among the settings of one file, each in every spelling. */
export function secretsAmong(settings: Setting[]): Known[] {
  // With DB_USER=storefront and DB_PASSWORD=storefront, the word is all over the source.
  const names = new Set(
    settings
      .filter((each) => kindOf(each) === "setting" && isOrdinary(each.value, "unknown"))
      .map(({ value }) => value),
  );
  return settings.flatMap(secretsIn).flatMap(({ name, value }): Known[] => {
    if (value.length >= LEAST && !isCommon(value) && !names.has(value)) return spellingsOf(value);
    // Code is full of `password: password`.
    return name && name.toLowerCase() !== value.toLowerCase() ? [{ name, value }] : [];
  });
}

/** Whether a variable holds a secret, by its name or by a key's form. The look of its value alone does not count. */
export function isSecretVariable(name: string, value: string): boolean {
  const kind = kindOfName(name);
  const isNamed = kind === "secret" || kind === "perhaps" || /webhook/i.test(name);
  if (isNamed && secretsIn({ name, value }).length) return true;
  if (holdsNothing(value)) return false;
  const line = `${name}=${value}`;
  return [passwordsIn(value), keysByForm(line), secretlintKeys(line), privateKeys(line)].some(({ length }) => length);
}

function kindOf({ name, section = "", kind }: Setting): NameKind {
  const own = kind ?? kindOfName(name);
  return own === "unknown" && kindOfName(section) === "secret" ? "secret" : own;
}

const ADDRESS = /^(?:[a-z][\w+.-]*:)+\/\/\S*$/i;
const LOGIN = /:\/\/[^\s:/]*:(\S+)@(?=[\w[$/])|^[\w.-]+:(\S+)@(?:tcp|unix)\(/g;
const OPTION = /(?:^|[?&;\s])-{0,2}([\w.-]+)=([^&;\s]+)/g;

/** The value if it is a secret, or else the secrets inside it. */
function secretsIn(setting: Setting): Setting[] {
  const { name } = setting;
  const value = setting.value.trim();
  const kind = kindOf(setting);
  if (holdsNothing(value)) return [];
  const inner = settingsInside({ ...setting, value });
  if (inner) return inner.flatMap(secretsIn);

  const passwords = passwordsIn(value);
  if (ADDRESS.test(value)) return [...passwords, ...tokensIn(value)];
  if (kind === "secret") return [{ name, value }, ...passwords, ...alsoSpelled(value)];
  if (value.length < LEAST || isOrdinary(value, kind)) return passwords;
  return [{ name, value }, ...passwords, ...alsoSpelled(value)];
}

/** The passwords in an address, a connection string or a list of options. */
function passwordsIn(value: string): Setting[] {
  const logins = [...value.matchAll(LOGIN)].map((found) => ({ name: "", value: found[1] ?? found[2] ?? "" }));
  const options = [...value.matchAll(OPTION)].map(({ 1: name = "", 2: value = "" }) => ({ name, value }));
  const isPassword = ({ name }: Setting) => kindOfName(name) === "secret" || /^pwd$/i.test(name);
  return [...logins, ...options.filter(isPassword)]
    .filter((each) => !holdsNothing(each.value))
    .flatMap((each) => [each, { ...each, value: unescaped(each.value) }]);
}

/** A webhook's address has its token in the path, and Sentry's has it in the user's place. A host is no secret. */
function tokensIn(address: string): Setting[] {
  const rest = address.replace(/^.*?\/\/(?:([^/:]*)(?::\S*)?@)?[^/?#]*/, "$1/");
  return (rest.match(/[\w%+~.-]{12,}/g) ?? []).filter(isRandom).map((value) => ({ name: "", value }));
}

/** What a program makes of a value: the token after `Bearer`, or the text that npm, Docker or Kubernetes keeps in base64. */
function alsoSpelled(value: string): Setting[] {
  const token = /^(?:Bearer|Basic|Token) +(\S+)$/i.exec(value)?.[1];
  const encoded = token ?? value;
  const decoded = /^[A-Za-z\d+/]{11,8000}={0,2}$/.test(encoded)
    ? Buffer.from(encoded, "base64").toString("latin1")
    : "";
  const text = /^[ -~]+\n?$/.test(decoded) ? decoded.trim() : "";
  const plain = [text, text.slice(text.indexOf(":") + 1)].filter((each) => !isOrdinary(each, "unknown"));
  return [token ?? "", ...plain].filter((each) => !holdsNothing(each)).map((value) => ({ name: "", value }));
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, "0");

/** A value as it appears in plain text, in JSON and in an address. Languages differ in what they escape. */
function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const url = encodeURIComponent(value.toWellFormed());
  const strictUrl = url.replace(/[!'()*]/g, (character) => `%${hex(character, 2).toUpperCase()}`);
  const spellings = [
    ...[value, json, json.replaceAll("/", "\\/")],
    ...[/[^ -~]/g, /[<>&]/g].map((special) => json.replace(special, (character) => `\\u${hex(character, 4)}`)),
    ...[url, strictUrl, strictUrl.replaceAll("%20", "+"), strictUrl.replaceAll("%2F", "/")],
    new URLSearchParams({ "": value }).toString().slice(1),
  ];
  return [...new Set(spellings)].flatMap((each) => each.match(PIECE) ?? []).filter(({ length }) => length >= LEAST);
}
