export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Takes a line or an error, so it can stand in a `.catch` where a failure must not stop the task. */
export type Log = (what: unknown) => undefined;
