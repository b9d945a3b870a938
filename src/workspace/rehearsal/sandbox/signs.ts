import { execFile } from "node:child_process";
import { basename, resolve } from "node:path";
import { promisify } from "node:util";
import type { CommandResult } from "../../programs/command.ts";
import { findProgram } from "../../programs/processes.ts";
import { namesInSecretFile } from "../../reading/secrets.ts";
import { textAt } from "../environments.ts";
import { ABSENT, linesWith, missingTool, pathsIn, portIn, REFUSED, type Sign } from "../faults.ts";
import type { Setting } from "../layout.ts";
import { realOf } from "../paths.ts";

/** The things that the sandbox kept from a command. */
export interface Walls {
  network?: boolean;
  /** The absolute paths of the files that were withheld, and the names of the variables. */
  files: string[];
  variables: string[];
  /** The project's links that lead nowhere in the sandbox. */
  links: string[];
  isHidden(real: string): boolean;
  /** The sandbox's own `/proc/net/snmp` as the command left it. */
  counters: string;
}

/** A code such as ENOTFOUND counts only as a whole word, since Python's ModuleNotFoundError holds it too. */
const NO_NETWORK =
  /\b(?:ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|network is unreachable|could(?: not|n't) resolve host|failure in name resolution|dial tcp: lookup|dns error|UnknownHostException|Unknown host \S+\.\w|network (?:connectivity is|was) disabled|error sending request for url/i;

/** Go lists no skipped tests unless it is asked to. */
const MAY_HAVE_SKIPPED = /\b[1-9]\d* (?:skipped|pending|ignored)|\bskipped[:= ]+[1-9]|(?:#|---) SKIP|^ok\s+\S+\s+\d/im;

/** PostgreSQL, MySQL, Redis, MongoDB, Memcached, RabbitMQ, Elasticsearch and SQL Server, whose clients need no port. */
const USUAL_PORTS = ["5432", "3306", "6379", "27017", "11211", "5672", "9200", "1433"];

/** What a result says of the things that the sandbox keeps from a command. */
export async function sandboxSigns(setting: Setting, walls: Walls, ran: CommandResult, command: string) {
  const signs = [
    ...(walls.network ? [] : [noNetwork(ran), await hostServer(setting, walls, ran, command)]),
    await withheld(walls, ran),
    await hidden(setting, walls, ran),
    refusedWrite(ran),
  ];
  return signs.flatMap((sign) => sign ?? []);
}

function noNetwork({ output }: CommandResult): Sign | undefined {
  const lines = linesWith(NO_NETWORK, output);
  if (!lines.length) return undefined;
  const spoilsPass = lines.some((line) => /skip/i.test(line));
  const text = "It needs the network, and the sandbox has none.";
  return { cause: "network", text, cure: "network", isOfPlace: true, spoilsPass };
}

/**
 * A test that skips when it cannot connect prints no error, but the kernel counts the refused connections. It does not
 * say to which port, so they count only if a server that the project may mean is running on this machine.
 */
async function hostServer(
  setting: Setting,
  walls: Walls,
  ran: CommandResult,
  command: string,
): Promise<Sign | undefined> {
  const [names = [], values = []] = (walls.counters.match(/^Tcp: .*/gm) ?? []).map((line) => line.split(" "));
  const count = (name: string) => Number(values[names.indexOf(name)] ?? 0);
  const refused = linesWith(REFUSED, ran.output);
  const sign = { cause: "refused", cure: "network" } as const;
  const open = count("AttemptFails") > 0 ? listeningPorts() : [];
  const printed = refused.flatMap((line) => portIn(line) ?? []);
  const named = printed.length
    ? printed.find((port) => open.includes(port))
    : await portNamed(setting, open, [command, ran.output, ...walls.files.map(textAt)]);
  const port = named ?? open.find((each) => !printed.length && USUAL_PORTS.includes(each));
  if (!port) {
    const text = "A connection was refused, and the sandbox cannot reach a server on this machine.";
    return refused.length ? { ...sign, text } : undefined;
  }
  const spoilsPass = count("PassiveOpens") === 0 || MAY_HAVE_SKIPPED.test(ran.output);
  const doubt = ran.exitCode === 0 ? " So tests may have been skipped." : "";
  const text = `A connection was refused. The sandbox cannot reach this machine's server on port ${port}.${doubt}`;
  return { ...sign, text, isOfPlace: named !== undefined && (printed.length > 0 || spoilsPass), spoilsPass };
}

/** Ports below 1024 are left out, because they are easily confused with other numbers. */
function listeningPorts(): string[] {
  const rows = (textAt("/proc/net/tcp") + textAt("/proc/net/tcp6")).matchAll(/^ *\d+: \w+:(\w+) \S+ 0A /gm);
  const ports = [...rows].map(([, hex = ""]) => Number.parseInt(hex, 16));
  return [...new Set(ports.filter((port) => port >= 1024))].map(String);
}

async function portNamed({ target, top, drafts, environment, signal }: Setting, ports: string[], texts: string[]) {
  if (!ports.length) return undefined;
  const pattern = `\\b(?:${ports.join("|")})\\b`;
  const drafted = [...drafts.values()].map((file) => Buffer.from(file?.bytes ?? []).toString());
  const variables = Object.entries(environment).filter(([name]) => /PORT|URL|URI|DSN|HOST|ADDR/i.test(name));
  const near = new RegExp(pattern).exec([...texts, ...drafted, ...variables.flat()].join("\n"))?.[0];
  if (near) return near;
  const options = ["--no-config", "--hidden", "--glob=!.git", "--glob=!*lock*", "--max-filesize=200K", "-oINm1"];
  const { stdout } = await promisify(execFile)(target.ripgrep, [...options, "-e", pattern, top], { signal }).catch(
    (error) => error,
  );
  return /\d+/.exec(stdout ?? "")?.[0];
}

async function withheld({ files, variables }: Walls, { output }: CommandResult): Promise<Sign | undefined> {
  const words = new Set(linesWith(ABSENT, output).flatMap((line) => line.match(/[\w.-]*\w/g) ?? []));
  if (!words.size) return undefined;
  const set = (await Promise.all(files.slice(0, 50).map(namesInSecretFile))).flat();
  // A name such as `user` or `port` can stand in any message.
  const name = [...files.map((file) => basename(file)), ...variables, ...set]
    .filter((each) => /[._]/.test(each))
    .find((each) => words.has(each) || words.has(`process.env.${each}`));
  const text = `It needs \`${name}\`, and the sandbox leaves out secrets and the files that .clineignore names.`;
  return name ? { cause: `withheld ${name}`, text, cure: "secrets", isOfPlace: true } : undefined;
}

async function hidden({ target }: Setting, walls: Walls, ran: CommandResult): Promise<Sign | undefined> {
  const lines = linesWith(ABSENT, ran.output);
  const tool = missingTool(ran);
  const program = tool && (await findProgram(tool));
  const name = [
    ...(program ? [program] : []),
    ...pathsIn(lines).filter((path) => walls.isHidden(realOf(resolve(target.root, path)) ?? "/")),
    ...walls.links.filter((link) => lines.some((line) => line.includes(basename(link)))),
  ][0];
  const text = `It needs \`${name}\`, which the sandbox does not show.`;
  return name ? { cause: `hidden ${name}`, text, cure: "copy", isOfPlace: true } : undefined;
}

function refusedWrite({ output }: CommandResult): Sign | undefined {
  const sign = { cause: "write", cure: "copy", isOfPlace: true } as const;
  if (output.includes("Value too large for defined data type"))
    return { ...sign, text: "The sandbox can change only files that belong to you and to your own group." };
  const lines = linesWith(/\bEROFS\b|Read-only file system/i, output);
  const [path = "a folder"] = pathsIn(lines).map((each) => `\`${each}\``);
  return lines.length
    ? { ...sign, text: `It writes to ${path} outside the project, which the sandbox refuses.` }
    : undefined;
}
