import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { onceReleased } from "../disk-writes.ts";

/** In one rename, since another window may be reading it. */
export async function saveTranscript(stateDir: string, sessionId: string, json: string): Promise<void> {
  const path = pathOf(stateDir, sessionId);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(`${path}.tmp`, json, { mode: 0o600 });
  await onceReleased(() => rename(`${path}.tmp`, path));
}

export function readTranscript(stateDir: string, sessionId: string): Promise<string> {
  return readFile(pathOf(stateDir, sessionId), "utf8");
}

export async function deleteTranscript(stateDir: string, sessionId: string): Promise<void> {
  const path = pathOf(stateDir, sessionId);
  await Promise.all([path, `${path}.tmp`].map((file) => rm(file, { force: true })));
}

function pathOf(stateDir: string, sessionId: string): string {
  return join(stateDir, "transcripts", `${encodeURIComponent(sessionId)}.json`);
}
