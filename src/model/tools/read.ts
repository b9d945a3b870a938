import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { firstChars } from "../../text/cutting.ts";
import { printable } from "../../text/printable.ts";
import { withDependencies } from "../../workspace/reading/dependencies.ts";
import { findUses, listAt, type Reader, type ReadOptions, readAll, searchAll } from "../../workspace/reading/reads.ts";
import type { Target } from "../../workspace/target.ts";
import { repeatFilter } from "./repeats.ts";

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

interface Options extends ReadOptions {
  /** Asks whether the project's installed dependencies may be read. The model wants `path`, which is in one of them. */
  mayReadDependencies?(path: string, signal: AbortSignal): Promise<boolean>;
}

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
  const unlessRepeated = repeatFilter();

  const tool = <Input>({ name, description, schema, example, describe, run }: ReadTool<Input>): HostTool => ({
    name,
    description,
    inputSchema: outlineOf(z.toJSONSchema(schema)),
    describe(input) {
      const parsed = schema.safeParse(input ?? {});
      return parsed.success ? printable(firstChars(describe(parsed.data), 200)) : `Call ${name} with faulty input`;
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
      return unlessRepeated([name, data], answer);
    },
  });

  return [
    tool({
      name: "list_files",
      description: "List the project's files, or one folder's.",
      schema: listInput,
      example: '{"path":"src"}',
      describe: ({ path }) => `List ${path || "the project"}`,
      run: listAt,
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

/** Small models often send one item where a list is asked for. */
function listOf<Item>(item: z.ZodType<Item>, most: number) {
  return z.preprocess(
    (value) => (value == null || Array.isArray(value) ? value : [value]),
    z.array(item).min(1).max(most),
  );
}
