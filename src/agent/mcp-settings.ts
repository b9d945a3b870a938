import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import * as z from "zod";
import type { McpServer } from "./agent.ts";

export interface References {
  env: Record<string, string | undefined>;
  secret(name: string): PromiseLike<string | undefined>;
  /** The task's folder. */
  folder?: string;
}

/** Reads the `mcpServers` setting in the shapes that Cline, Claude and VS Code use, and resolves its references. */
export async function parseMcpServers(setting: unknown, references: References): Promise<Record<string, McpServer>> {
  const servers: [string, McpServer][] = [];
  for (const [name, raw] of entriesOf(setting)) {
    if (disabled.safeParse(raw).success) continue;
    try {
      servers.push([name, await parseServer(raw, references)]);
    } catch (error) {
      if (!(error instanceof Error)) throw error;
      throw new Error(`The MCP server "${name}" in taskContract.mcpServers cannot be used: ${error.message}`);
    }
  }
  return Object.fromEntries(servers);
}

/** The names of the secrets that the setting refers to. */
export function secretNames(setting: unknown): string[] {
  const found = [...JSON.stringify(setting ?? {}).matchAll(/\$\{(?:secret|input):([^}"]+)\}/g)];
  return [...new Set(found.flatMap((match) => match[1] ?? []))];
}

/** A path from a setting, where `~` is the home directory and a relative one starts at the task's folder. */
export function settingPath(path: string, folder: string | undefined): string {
  return resolve(folder ?? homedir(), expandHome(path));
}

const table = z.record(z.string(), z.unknown());
const disabled = z.union([z.object({ disabled: z.literal(true) }), z.object({ enabled: z.literal(false) })]);
const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const names = z.array(z.string().trim()).optional();
const transportType = z.enum(["stdio", "sse", "http", "streamableHttp", "streamable-http"]).optional();

// Strict, since a misspelt `blockedTools` must not pass for none.
const entry = z.strictObject({
  type: transportType,
  transportType,
  command: z.string().trim().optional(),
  args: z.array(scalar).default([]),
  cwd: z.string().optional(),
  env: z.record(z.string(), scalar).default({}),
  url: z.string().trim().optional(),
  headers: z.record(z.string(), scalar).default({}),
  allowedTools: names,
  blockedTools: names,
  readOnlyTools: names,
  timeout: z.number().positive().optional(),
});

/** Other clients' fields that change nothing here. Approving a tool elsewhere does not say that it is read-only. */
const ignored = [
  "disabled",
  "enabled",
  "autoApprove",
  "alwaysAllow",
  "description",
  "gallery",
  "version",
  "dev",
  "metadata",
];

function entriesOf(setting: unknown): [string, unknown][] {
  const { data: outer } = table.safeParse(setting ?? {});
  if (!outer) throw new Error("taskContract.mcpServers must be an object, with an entry for each server by its name.");
  // A whole configuration file, pasted with its wrapper.
  const { data: inner } = table.safeParse(outer.mcpServers ?? outer.servers);
  if (!inner || "command" in inner || "url" in inner) return Object.entries(outer);
  const beside = Object.entries(outer).filter(([key]) => !["mcpServers", "servers", "inputs"].includes(key));
  return [...Object.entries(inner), ...beside];
}

async function parseServer(raw: unknown, references: References): Promise<McpServer> {
  const { data: fields } = table.safeParse(raw);
  if (!fields) throw new Error('it must be an object with a "command" or a "url".');
  const { transport: nested, ...flat } = fields;
  const merged = { ...flat, ...(typeof nested === "string" ? { type: nested } : table.safeParse(nested).data) };
  const parsed = entry.safeParse(Object.fromEntries(Object.entries(merged).filter(([key]) => !ignored.includes(key))));
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) =>
      issue.code === "unrecognized_keys"
        ? `"${issue.keys.join('", "')}" is not a field here. The fields are ${Object.keys(entry.shape).join(", ")}.`
        : `"${issue.path.join(".")}" is wrong (${issue.message}).`,
    );
    throw new Error(problems.join(" "));
  }
  const secrets: string[] = [];
  const { allowedTools, blockedTools, readOnlyTools, timeout } = parsed.data;
  const transport = await transportOf(parsed.data, references.folder, (text) => expand(text, references, secrets));
  // A token typed straight into the setting is no less secret.
  for (const [key, value] of Object.entries((transport.type === "stdio" ? transport.env : transport.headers) ?? {})) {
    if (/auth|key|token|secret|password/i.test(key)) secrets.push(value.replace(/^(Bearer|Basic|token) +/i, ""));
  }
  const timeoutSeconds = timeout && Math.min(timeout, 86_400);
  return { transport, allowedTools, blockedTools, readOnlyTools, timeoutSeconds, secrets: [...new Set(secrets)] };
}

async function transportOf(
  { command, args, cwd, env, url, headers, ...rest }: z.infer<typeof entry>,
  folder: string | undefined,
  fill: (text: string) => Promise<string>,
): Promise<McpServer["transport"]> {
  const fillValues = async (values: Record<string, string>): Promise<Record<string, string>> =>
    Object.fromEntries(await Promise.all(Object.entries(values).map(async ([key, text]) => [key, await fill(text)])));
  const type = rest.type ?? rest.transportType;
  if (type ? type === "stdio" : !url) {
    if (!command) throw new Error(type ? 'it needs a "command".' : 'it needs a "command" or a "url".');
    return {
      type: "stdio",
      command: expandHome(await fill(command)),
      args: await Promise.all(args.map(fill)),
      cwd: cwd && settingPath(await fill(cwd), folder),
      env: await fillValues(env),
    };
  }
  const address = URL.parse(await fill(url ?? ""));
  if (!address || !/^https?:$/.test(address.protocol))
    throw new Error('it needs a "url" that starts with http:// or https://.');
  const isSse = type ? type === "sse" : /\/sse\/?$/.test(address.pathname);
  return { type: isSse ? "sse" : "streamableHttp", url: address.href, headers: await fillValues(headers) };
}

async function expand(text: string, { env, secret, folder }: References, secrets: string[]): Promise<string> {
  async function lookUp(reference: string): Promise<string> {
    if (reference === "userHome") return homedir();
    if (reference === "pathSeparator" || reference === "/") return sep;
    if (reference === "workspaceFolder") return folder ?? fail("it uses the workspace folder, but none is open.");
    // VS Code's `input` references are prompts for secrets.
    const [, secretName] = /^(?:secret|input):(.+)$/.exec(reference) ?? [];
    if (secretName) {
      const value =
        (await secret(secretName)) ??
        fail(`the secret "${secretName}" is not set. Run "Task Contract: Set MCP Secret".`);
      secrets.push(value);
      return value;
    }
    const [, name, fallback] = /^(?:env:)?(\w+)(?::-(.*))?$/.exec(reference) ?? [];
    if (!name) return fail(`\${${reference}} is not a reference to a variable (env:NAME) or a secret (secret:NAME).`);
    const value =
      env[name] || (fallback ?? fail(`the environment variable ${name} is not set. Set it, then restart the editor.`));
    // Hiding a directory such as $HOME would garble every path in the server's answers.
    if (!/^([/~]|[a-z]:\\)/i.test(value) || /key|token|secret|password/i.test(name)) secrets.push(value);
    return value;
  }
  const parts = text.split(/\$\{([^}]+)\}/);
  return (await Promise.all(parts.map((part, index) => (index % 2 ? lookUp(part) : part)))).join("");
}

function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

function fail(message: string): never {
  throw new Error(message);
}
