import { childEnvironment } from "../programs/processes.ts";
import { sendable } from "../reading/door.ts";
import type { Target } from "../target.ts";

// The developer's variables and tool settings, without their secrets.

const SECRET_WORD =
  "keys?|tokens?|secrets?|pass|passwd|password|passphrase|credentials?|auth|authorization|pat|cookie|dsn";
const SECRET_NAME = new RegExp(`(?:^|_)(?:${SECRET_WORD})(?:_|$)|(?:apikey|token|secret|password|_pwd)$`, "i");
/** These lead to programs that act for the developer. */
const SOCKET_NAME =
  /^(?:SSH_|GPG_AGENT|DBUS_|DOCKER_|CONTAINER_HOST$|XDG_RUNTIME_DIR$|TMUX|(?:WAYLAND_)?DISPLAY$)|ASKPASS/;

export async function environmentFor(target: Target): Promise<NodeJS.ProcessEnv> {
  const lines = Object.entries(childEnvironment())
    .filter(([name]) => !SECRET_NAME.test(name) && !SOCKET_NAME.test(name) && !name.startsWith("GIT_CONFIG_"))
    .map(([name, value]) => ({ name, value, line: `${name}=${value}\n` }));
  // A variable with any name can hold a key, or an address with a password.
  const shown = await sendable(target, lines.map(({ line }) => line).join(""));
  return Object.fromEntries(lines.filter(({ line }) => shown.includes(line)).map(({ name, value }) => [name, value]));
}

const MAVEN_LOGINS = /<(servers|proxies)>.*?<\/\1>|<([\w.-]*(?:password|token|secret|key)[\w.-]*)>.*?<\/\2>/gis;
const SECRET_LINE = new RegExp(`^[ \\t]*[\\w.-]*(?:${SECRET_WORD}|extraheader)[ \\t]*=.*$`, "gim");

/** The text of a tool's settings file, such as git's or Maven's, which builds need and which can also hold logins. */
export const withoutLogins = (target: Target, text: string) =>
  sendable(target, text.replace(MAVEN_LOGINS, "").replace(SECRET_LINE, ""));
