import { join } from "node:path";
import * as z from "zod";
import type { HostTool, Sendable } from "../../agent/agent.ts";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { printable } from "../../text/printable.ts";
import { viewText } from "../files/encoding.ts";
import { locate, parentOf } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { withDependencies } from "./dependencies.ts";
import { sendable } from "./door.ts";
import { bytesAt, kindAt } from "./drafts.ts";
import { excerptOf, heading } from "./excerpt.ts";
import { entriesOf, filesUnder, listingOf } from "./listing.ts";
import { describeUses, type UsesOf } from "./references.ts";
import { search } from "./search.ts";
import { isReadable, isVisible, type Visibility, visibilityOf, whyHidden } from "./visibility.ts";

const FILE_CHARACTERS = 48_000;
const CALL_CHARACTERS = 96_000;
const QUERY_MATCHES = 60;
const CALL_MATCHES = 200;
const NEIGHBOURS = 30;

/** Small models repeat a call over and over, and each full answer would fill more of their context. */
export const REPEATED = "You just made this call, and the answer is the same. Stop reading, and finish your step now.";

const scope = z.string().nullish();
const lineNumber = z.coerce.number().int().nullish();
const fileRange = z.object({ path: z.string().min(1), start_line: lineNumber, end_line: lineNumber });
const query = z
  .string()
  .min(1)
  .max(1000)
  .refine((text) => !text.includes("\0"));

const listInput = z.object({ path: scope });
const searchInput = z.object({ queries: listOf(query, 10), path: scope });
const readInput = z.object({
  files: listOf(
    z.preprocess((file) => (typeof file === "string" ? { path: file } : file), fileRange),
    50,
  ),
});

const usesInput = z.object({
  path: z.string().describe("A file that has the name"),
  name: z.string().min(1),
  line: z.coerce.number().nullish(),
});

interface Options {
  callCharacters?: number;
  /** Called when the model is refused an ignored path, which the `readablePaths` setting could allow. */
  onIgnored?(path: string): void;
  /** Asks whether the project's installed dependencies may be read, of which the model wants this path. */
  mayReadDependencies?(path: string, signal: AbortSignal): Promise<boolean>;
  /** With it, there is `find_references` too. */
  usesOf?: UsesOf;
}

type Reader = Visibility & Options;

interface ReadTool<Input> {
  name: string;
  description: string;
  schema: z.ZodType<Input>;
  example: string;
  describe(input: Input): string;
  run(reader: Reader, input: Input, signal: AbortSignal): Promise<string>;
}

/** The model's only view of the project. Descriptions and schemas are terse because every request carries them. */
export function readTools(target: Target, options: Options = {}): HostTool[] {
  let lastExchange = "";

  const tool = <Input>({ name, description, schema, example, describe, run }: ReadTool<Input>): HostTool => ({
    name,
    description,
    inputSchema: outlineOf(z.toJSONSchema(schema)),
    describe(input) {
      const parsed = schema.safeParse(input ?? {});
      return parsed.success ? printable(describe(parsed.data).slice(0, 200)) : `Call ${name} with faulty input`;
    },
    async run(input, signal) {
      const { data, error } = schema.safeParse(input ?? {});
      if (error) {
        const faults = error.issues.slice(0, 3).map(({ path, message }) => `${path.join(".") || "input"}: ${message}`);
        throw new Error(`${faults.join("; ")}. Call ${name} again like this: ${example}`);
      }
      const mayRead = async (path: string) => (await options.mayReadDependencies?.(path, signal)) ?? false;
      const answer = await run(
        { ...(await withDependencies(target, pathsIn(data), mayRead)), ...options },
        data,
        signal,
      );
      const exchange = JSON.stringify([name, data, answer]);
      const isRepeat = exchange === lastExchange;
      lastExchange = exchange;
      return isRepeat ? REPEATED : answer;
    },
  });

  return [
    tool({
      name: "list_files",
      description: "List the project's files, or one folder's.",
      schema: listInput,
      example: '{"path":"src"}',
      describe: ({ path }) => `List ${path || "the project"}`,
      run: list,
    }),
    tool({
      name: "search_codebase",
      description:
        "Search file contents by ripgrep (Rust) regex, as in a|b or \\bname\\(. Lower case matches any case.",
      schema: searchInput,
      example: '{"queries":["parseDate"]}',
      describe: ({ queries }) => `Search for ${queries.join(", ")}`,
      run: searchAll,
    }),
    tool({
      name: "read_files",
      description:
        "Read files by project-relative path. Installed dependencies can be listed, read and searched by their path.",
      schema: readInput,
      example: '{"files":[{"path":"src/a.ts"}]}',
      describe: ({ files }) => `Read ${files.map(({ path }) => path).join(", ")}`,
      run: readAll,
    }),
    tool({
      name: "find_references",
      description: "Find a symbol's definition and every use of it, by the editor's language server.",
      schema: usesInput,
      example: '{"path":"src/a.ts","name":"parseDate"}',
      describe: ({ name }) => `Find the uses of ${name}`,
      run: findUses,
    }),
  ].filter(({ name }) => options.usesOf || name !== "find_references");
}

function pathsIn(input: unknown): string[] {
  const { path, files = [] } = input as { path?: string | null; files?: { path: string }[] };
  return path ? [path] : files.map((file) => file.path);
}

/** Names, types and descriptions alone. The model is not told the limits, or that null is accepted. */
function outlineOf(schema: unknown): Record<string, unknown> {
  const { anyOf, type, description, properties, items, required } = schema as z.core.JSONSchema.JSONSchema;
  if (anyOf) return outlineOf(anyOf[0]);
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, outlineOf(field)]);
  return {
    type: [type].flat()[0],
    ...(description && { description }),
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(items && { items: outlineOf(items) }),
    ...(required && { required }),
  };
}

/** Every file that is neither ignored nor secret, for pickers. Ignored files in `readablePaths` are left out too. */
export async function listFiles(target: Target, signal?: AbortSignal): Promise<string[]> {
  return filesUnder(await visibilityOf(target), "", isVisible, signal);
}

/** A file's text with its keys hidden. Undefined for one that is absent, hidden or no text. */
export async function visibleText(visibility: Visibility, path: string): Promise<Sendable | undefined> {
  try {
    const { path: real } = await admit(visibility, path);
    const bytes = await bytesAt(visibility.target, real);
    return bytes && (await textOf(visibility.target, real, bytes));
  } catch {
    return undefined;
  }
}

/** The caller must already have checked that the model may read this file. */
const textOf = async (target: Target, path: string, bytes: Uint8Array) =>
  sendable(target, await viewText(target, path, bytes));

async function list(visibility: Visibility, input: z.infer<typeof listInput>, signal: AbortSignal): Promise<string> {
  const { path, kind } = await admit(visibility, input.path);
  if (kind === "absent") return `${path} does not exist. Call list_files with no path to see the project.`;
  return kind === "folder" ? listingOf(visibility, path, signal) : path;
}

async function searchAll(visibility: Visibility, input: z.infer<typeof searchInput>, signal: AbortSignal) {
  const { path, kind } = await admit(visibility, input.path);
  if (kind === "absent") return `${path} does not exist. Search again with no path.`;
  const results: string[] = [];
  const room = Math.min(QUERY_MATCHES, Math.floor(CALL_MATCHES / input.queries.length));
  const deadline = AbortSignal.timeout(limits.searchMs);
  for (const query of new Set(input.queries)) {
    results.push(
      `${heading(printable(query))}\n${await search(visibility, query, { path, isFile: kind === "file" }, room, signal, deadline)}`,
    );
  }
  return results.join("\n\n");
}

async function readAll(visibility: Reader, input: z.infer<typeof readInput>, signal: AbortSignal) {
  const results: string[] = [];
  let room = Math.min(visibility.callCharacters ?? CALL_CHARACTERS, CALL_CHARACTERS);
  for (const file of input.files) {
    signal.throwIfAborted();
    const result = await read(visibility, file, Math.min(room, FILE_CHARACTERS)).catch(
      (error) => `${heading(printable(file.path.slice(0, 200)))}\n${messageOf(error)}`,
    );
    room -= result.length;
    results.push(result);
  }
  return results.join("\n\n");
}

async function read(visibility: Visibility, file: z.infer<typeof fileRange>, room: number): Promise<string> {
  if (room < 2000) throw new Error("Not read: this result is full. Ask for it in another call.");
  const first = Math.max(1, file.start_line ?? 1);
  // Models write 0 or -1 for "to the end".
  const last = file.end_line && file.end_line > 0 ? file.end_line : undefined;
  if (last && last < first) throw new Error("end_line is before start_line. Swap them, or leave both out.");
  const { path, kind } = await admit(visibility, file.path);
  if (kind === "folder") throw new Error("This is a folder. Call list_files with it as path.");
  const found = await bytesAt(visibility.target, path);
  if (!found) return `${heading(path)}\nThe file does not exist.${await neighboursOf(visibility, path)}`;
  return excerptOf(path, await textOf(visibility.target, path, found), room, first, last);
}

async function findUses(reader: Reader, { path, name, line }: z.infer<typeof usesInput>): Promise<string> {
  const { root } = reader.target;
  if (!reader.usesOf || !(await visibleText(reader, path))?.includes(name))
    throw new Error(
      `${path} is not a readable file that has ${name}. Call again with the path of one file that has it, and not a folder.`,
    );
  return describeUses(
    reader,
    await reader.usesOf(join(root, (await locate(root, path)).real), name, line ?? undefined),
  );
}

/** A model that guessed a path is shown the nearest real ones, or it goes on guessing. */
async function neighboursOf(visibility: Visibility, path: string): Promise<string> {
  const folder = parentOf(path);
  const entries = await entriesOf(visibility, folder, isReadable);
  if (!entries.length) return folder && neighboursOf(visibility, folder);
  if (entries.length > NEIGHBOURS) return ` To find it, call list_files with path "${printable(folder || ".")}".`;
  const names = entries.map((entry) => printable(entry.isFolder ? `${entry.path}/` : entry.path));
  return ` These do: ${names.sort().join(", ")}`;
}

/** A hidden path gets the same answer whether or not it exists. */
async function admit(visibility: Reader, given: string | null | undefined) {
  const { root } = visibility.target;
  const location = await locate(root, !given || given === "/" ? "." : given);
  const kind = await kindAt(visibility.target, location.real);
  const verdict = await visibility.verdictAt(location, kind === "folder");
  if (verdict === "ignored") {
    const isRealIgnored = (await visibility.verdictOf(location.real, kind === "folder")) === "ignored";
    visibility.onIgnored?.(isRealIgnored ? location.real : location.spelled);
  }
  if (!isReadable(verdict)) throw new Error(`${given} ${whyHidden(verdict)}, so it cannot be read. Go on without it.`);
  if (kind === "other") throw new Error(`${given} is not an ordinary file. Go on without it.`);
  return { path: location.real, kind };
}

/** Small models often send one item where a list is asked for. */
function listOf<Item>(item: z.ZodType<Item>, most: number) {
  return z.preprocess(
    (value) => (value == null || Array.isArray(value) ? value : [value]),
    z.array(item).min(1).max(most),
  );
}
