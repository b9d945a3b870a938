import type { Fields } from "./front-matter.ts";
import { atAnyDepth, globsIn } from "./globs.ts";

/** When a rule applies. A list holds the globs of the files that it is for. `offered` leaves the choice to the model. */
export type Scope = "always" | "offered" | "never" | string[];

export const alwaysScope = (): Scope => "always";

export function claudeScope(fields: Fields): Scope {
  return scopeOf(globsIn(fields.get("paths"))) ?? "always";
}

export function clineScope(fields: Fields): Scope {
  if (says(fields, "disabled", "true") || says(fields, "enabled", "false")) return "never";
  const paths = fields.get("paths");
  // An empty list is Cline's way to switch a rule off.
  return scopeOf(globsIn(paths)) ?? (Array.isArray(paths) ? "never" : "always");
}

export function cursorScope(fields: Fields): Scope {
  if (says(fields, "alwaysApply", "true")) return "always";
  const globs = globsIn(fields.get("globs")).map((glob) => (/\/./.test(glob) ? glob : atAnyDepth(glob)));
  return scopeOf(globs) ?? offeredIfDescribed(fields);
}

export function copilotScope(fields: Fields): Scope {
  return scopeOf(globsIn(fields.get("applyTo")).map(atAnyDepth)) ?? offeredIfDescribed(fields);
}

function scopeOf(globs: string[]): Scope | undefined {
  if (!globs.length) return undefined;
  const coversAll = globs.some((glob) => glob === "**" || glob === "**/*");
  return coversAll && !globs.some((glob) => glob.startsWith("!")) ? "always" : globs;
}

const offeredIfDescribed = (fields: Fields): Scope => (fields.get("description")?.length ? "offered" : "never");

const says = (fields: Fields, key: string, word: string) => String(fields.get(key)).toLowerCase() === word;
