// Tells an ordinary setting from a secret, by its name and by the look of its value.

/**
 * What a name says of its value. `DB_PASSWORD` is `secret`, and `DB_NAME` is `setting`. `CACHE_KEY` is `perhaps`,
 * since many things are called a key.
 */
export type NameKind = "secret" | "perhaps" | "unknown" | "setting";

const oneOf = (words: string) => words.trim().split(/\s+/).join("|");

const SETTING_NAME = new RegExp(
  `(?:^|_)(?:${oneOf(`name username user login database db schema table host hostname server domain port region zone bucket
  queue topic channel prefix suffix env environment mode level driver adapter connection backend provider engine store
  type kind class module package model version locale lang language timezone tz format encoding charset collation
  algorithm method scope issuer audience title description subject label tag branch image project namespace context
  cluster profile role group file filename path dir directory folder home root sock socket url uri endpoint origin
  email from header field option opt flag arg feature command cmd helper length size limit count ttl timeout expiry
  expire expiration lifetime day hour minute second enabled required policy`)})s?$`,
);
const SECRET_NAME = new RegExp(
  `(?:${oneOf(`passwords? passwd passphrase secrets? token apikey mnemonic _pwd
  (?:^|_)(?:pass|pw|pat|pin|salt|pepper)
  (?:api|access|private|signing|encryption|master|license|app|auth)_keys?`)})(?:_|$)`,
);
const PERHAPS_NAME = /(?:^|_)(?:keys?|tokens|auth|authorization|credentials?|creds|cookie|dsn)$/;

export function kindOfName(name: string): NameKind {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z]+/g, "_")
    .replace(/^_|_$/g, "");
  if (SETTING_NAME.test(words)) return "setting";
  if (SECRET_NAME.test(words)) return "secret";
  return PERHAPS_NAME.test(words) ? "perhaps" : "unknown";
}

const SWITCH = /^(?:true|false|yes|no|on|off|none|null|nil|undefined|enabled|disabled|[01]|:memory:|\W{0,7})$/i;
/** Such as `$PASSWORD`, `${PASSWORD}`, `$(pass show db)`, `%PASSWORD%`, `<your key>` or `{{ password }}`. */
const FILLED_IN = /^(?:\$[A-Z_][A-Z_]*\d?|\$\{[\w.:]+\}|\$\(.*\)|%[A-Z_]+%|<[a-z %_-].*>|\{\{.*\}\}|\*+)$/;

/** Whether it is no secret under any name. */
export const holdsNothing = (value: string) => SWITCH.test(value) || FILLED_IN.test(value) || isPath(value);

const COMMON = new RegExp(
  `^(?:(?:${oneOf(`development production staging testing test dev local localhost default example sample dummy fake
  placeholder change changeme changeit replace me this todo your my here db api app key secret token password passwd
  admin administrator root user username guest database postgres postgresql mysql mariadb mongodb redis rabbitmq
  elastic minio minioadmin keycloak wordpress homestead`)})[ _-]?){1,5}$|^x+$|^\\d{1,11}$`,
  "i",
);

/** Whether source code is likely to hold this password as an ordinary word or number. */
export const isCommon = (password: string) => COMMON.test(password);

const NUMBER = /^[-+v^~]?\d{1,15}(?:[.,:/ T-]{1,2}\d{1,6})*(?:[a-z]{1,3}|%)?$/i;
const HOST = /^(?:[\w.+-]+@)?(?:[a-z\d-]+\.)+[a-z]{2,12}(?::\d+)?$|^[a-z][a-z\d-]*:\d{2,5}$/;
const PLAIN = /^[\p{L}\d _./:,+-]+$/u;

/** Whether it is a number, a host or a few words. Under a setting's name, anything is ordinary that is not random. */
export function isOrdinary(value: string, kind: NameKind): boolean {
  if (NUMBER.test(value) || isCommon(value)) return true;
  if (isRandom(value)) return false;
  if (kind === "setting" || value.split(/, ?/).every((each) => HOST.test(each))) return true;
  const words = value.split(/[ _./:,+-]+/).filter(Boolean);
  if (/^[\w.-]+(?:\/[\w.-]+)+\.[a-z]{1,8}$/.test(value)) return true;
  return PLAIN.test(value) && words.length <= 3 && words.every((word) => /^(?:\p{L}+|v?\d{1,2})$/u.test(word));
}

/** A key in base64 can start with a slash too. */
function isPath(value: string): boolean {
  if (!/^(?:~?\/|\.\.?[/\\]|[A-Za-z]:[/\\]|\\\\|\$\{?\w+\}?\/)/.test(value) || /[!#^*?=&]/.test(value)) return false;
  const [first = ""] = value.split("/").filter(Boolean);
  const isLikeBase64 = /^[A-Za-z\d+/]+$/.test(value) && !/^(?:[a-z]{3,}|Users|Volumes|Library)$/.test(first);
  return !(isLikeBase64 && isRandom(value.replaceAll("/", "")));
}

/** Whether any part of it is neither a word nor a number, as in `Tr0ub4dor`, `qZxKpWmB` or a UUID. */
export function isRandom(value: string): boolean {
  const parts = value.match(/[A-Za-z\d]+/g) ?? [];
  const turns = parts.reduce((sum, part) => sum + turnsIn(part), 0);
  return turns >= 5 || parts.some(isRandomPart) || /[\da-f]{8}(?:-[\da-f]{4}){3}-/i.test(value);
}

const turnsIn = (part: string) => part.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)/g)?.length ?? 0;

function isRandomPart(part: string): boolean {
  if (part.length < 7) return false;
  const runs = part.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  if (turnsIn(part) >= 3 || (runs.length >= 3 && part.length < runs.length * 3)) return true;
  const unspeakable = runs.filter((run) => /^[^aeiouy\d]{4,}$|[^aeiouy\d]{6}|q[^ul]|[jvwxz][jqvxz]/i.test(run));
  return runs.some((run) => run.length > 24) || (unspeakable.length > 0 && part.length >= 8 && !KNOWN_ODD.test(part));
}

/** Words of the trade that have too few vowels. */
const KNOWN_ODD = /sql|http|smtp|html|grpc|mq|zz/i;
