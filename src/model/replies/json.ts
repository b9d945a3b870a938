import * as z from "zod";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Parses a string that holds a JSON list or object, as models often send. Any other value is returned as it is. */
export function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The one object in a reply, whatever words, fence or tags stand around it. */
export function objectIn(text: string): Fields | undefined {
  const found = parsed(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  return isFields(found) ? found : undefined;
}

/** The arguments of a call to this tool that was written as text. */
export function argumentsOf(tool: string, call: Fields | undefined): unknown {
  return call?.name === tool ? parsed(call.arguments ?? call.parameters ?? call.input) : undefined;
}

/** Models often send one item where a list is asked for. */
export function listed(given: unknown): unknown[] {
  const value = parsed(given);
  return value === undefined || value === "" ? [] : [value].flat();
}

/** An object with our names for its keys, and without the nulls that strict providers put in unused fields. */
export function renamed(given: unknown, names: Record<string, RegExp>): unknown {
  const value = parsed(given);
  if (!isFields(value)) return value;
  const ours = (key: string) => Object.entries(names).find(([, others]) => others.test(key))?.[0] ?? key;
  const present = Object.entries(value).filter(([, field]) => field !== null);
  // If two keys would get the same name, rename neither, so that one value does not silently replace the other.
  const keys = present.map(([key]) => ours(key));
  return Object.fromEntries(
    present.map(([key, field]) => [keys.indexOf(ours(key)) === keys.lastIndexOf(ours(key)) ? ours(key) : key, field]),
  );
}

export const PATH_KEY = /^(?:(?:target_?)?file(?:_?(?:path|name))?|relative_?path)$/i;

/** A call's arguments have the wrong shape. A well-formed call that asks for the wrong thing throws a plain `Error`. */
export class Malformed extends Error {}

export function shaped<T>(schema: z.ZodType<T>, input: unknown, remedy: string): T {
  const { data, error } = schema.safeParse(input);
  if (error) throw new Malformed(`${z.prettifyError(error)}\n${remedy}`);
  return data;
}
