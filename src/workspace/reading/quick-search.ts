import { PACKAGE_FOLDERS } from "./file-kinds.ts";
import { prunedRows } from "./ripgrep.ts";
import type { Visibility } from "./visibility.ts";

/** In a huge repository, stop after this long and use what has been found. The model can still search. */
export const SEARCH_MS = 3000;

/** Ripgrep's rows for the project, as far as they come in time. No time goes to installed packages. */
export async function* rowsInTime(visibility: Visibility, options: string[], stop: AbortSignal) {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(SEARCH_MS)]);
  try {
    yield* prunedRows(visibility, [...PACKAGE_FOLDERS.map((name) => `--glob=!${name}/`), ...options], "", signal);
  } catch {
    stop.throwIfAborted();
  }
}
