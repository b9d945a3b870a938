import { isPassword, type Password } from "./password-look.ts";

// Some well-known commands and calls take a password by its place, with no name before it.

/** The options before the password. A command can go on after a backslash. */
const OPTIONS = String.raw`(?: (?:[^\r\n|;&]|(?<=\\)\r?\n){0,300}?)?`;
const argument = (lead: string) =>
  new RegExp(String.raw`\b${lead}(?:"([^"\r\n]{1,200})"|'([^'\r\n]{1,200})'|([^\s"'\x60\\;]{1,200}))`, "dg");

/** A container, a user or a folder can have a command's name. */
const MYSQL = "(?<!-name |-user |-group |(?<!bin)/)(?:mysql|mariadb)(?:-?dump|-?admin)?";
/** Ports, and a variable as make and Compose write it. */
const NO_PASSWORD = /^[\d.]+:[\d:]+$|^\$\$[{(]?[A-Za-z_]+[})]?$/;

/** In each, the one group that matches is the password. */
const LOGINS = [
  argument(`${MYSQL}${OPTIONS} -p`),
  argument(`(?:sshpass|(?:docker|podman) login${OPTIONS}|mongo(?:sh|dump|restore)${OPTIONS}) -p +`),
  argument(`redis-cli${OPTIONS} -a +`),
  argument(String.raw`curl${OPTIONS}\s(?:-u|--user) +["']?[\w.@+-]{1,100}:`),
  /\bConvertTo-SecureString +(?:-(?:String|AsPlainText|Force) +)*(?:"([^"\r\n]{1,200})"|'([^'\r\n]{1,200})')/dg,
  /\bjdbc:oracle:\w+:\w+\/([^\s"'@]{1,200})@/dg,
  /\bgetConnection\((?:\s*(?:"[^"\r\n]{0,300}"|[\w.]{1,100}),){2}\s*"([^"\r\n]{1,200})"\s*\)/dg,
  /(?:\bauth ?= ?|BasicAuth)\((?:"[^"\r\n]{0,100}"|'[^'\r\n]{0,100}'|[\w.]{1,100}), ?(?:"([^"\r\n]{1,200})"|'([^'\r\n]{1,200})')\)/dg,
];

export function loginsIn(text: string): Password[] {
  const name = "password";
  return LOGINS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ indices = [] }) => {
    const span = indices.slice(1).find(Boolean);
    const value = span ? text.slice(...span) : "";
    return span && !NO_PASSWORD.test(value) && isPassword(name, value, "quoted") ? { name, value, span } : [];
  });
}
