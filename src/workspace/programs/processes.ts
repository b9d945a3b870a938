import { type ChildProcess, execFile } from "node:child_process";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { lastChars } from "../../text/cutting.ts";

const GRACE_MS = 1500;
const DRAIN_MS = 500;

/** The extension host's own variables would make a child's Electron act as Node, or attach it to this window. */
export function childEnvironment(): NodeJS.ProcessEnv {
  const own = /^(ELECTRON_|VSCODE_|NODE_CHANNEL_|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w+_PATHSPECS)$)/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name)));
}

/** Only PATH's absolute folders count. Given a bare name, `which` would also try the current folder. */
export async function findProgram(program: string): Promise<string | undefined> {
  if (!isAbsolute(program) && /[/\\]/.test(program)) return undefined;
  const folders = (process.env.PATH ?? "").split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, "$1"));
  const candidates = isAbsolute(program)
    ? [program]
    : folders.filter(isAbsolute).map((folder) => join(folder, program));
  for (const candidate of candidates) {
    const found = await which(candidate, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}

/**
 * Waits for a child that leads its own process group, and ends it with its descendants on abort. A daemon that it left
 * behind can hold the output open for ever, so that is only waited for briefly.
 */
export async function exitOf(child: ChildProcess, signal?: AbortSignal): Promise<number | null> {
  const closed = Promise.all(
    [child.stdout, child.stderr].map((stream) => stream && new Promise((resolve) => stream.once("close", resolve))),
  );
  const exited = new Promise<number | null>((resolve, reject) => child.once("exit", resolve).once("error", reject));
  let ending: Promise<void> | undefined;
  const stop = () => {
    ending = endTree(child, closed);
  };
  if (signal?.aborted) stop();
  else signal?.addEventListener("abort", stop, { once: true });
  try {
    const code = await exited;
    await atMost(DRAIN_MS, closed);
    return code;
  } finally {
    signal?.removeEventListener("abort", stop);
    await ending;
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** All that a child prints, and the end of its complaints. One that prints more than `mostBytes` is ended. */
export async function outputOf(child: ChildProcess, mostBytes: number, signal?: AbortSignal) {
  const flood = new AbortController();
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = "";
  child.stdout?.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= mostBytes) chunks.push(chunk);
    else flood.abort();
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = lastChars(stderr + text, 20_000);
  });
  const code = await exitOf(child, signal ? AbortSignal.any([signal, flood.signal]) : flood.signal);
  return { code, stdout: Buffer.concat(chunks), stderr, flooded: flood.signal.aborted };
}

async function endTree({ pid }: ChildProcess, closed: Promise<unknown>): Promise<void> {
  if (pid === undefined) return;
  if (process.platform === "win32") {
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    await promisify(execFile)(taskkill, ["/pid", String(pid), "/t", "/f"], { windowsHide: true }).catch(() => {});
    return;
  }
  const groups = await groupsUnder(pid);
  signalGroups(groups, "SIGTERM");
  await atMost(GRACE_MS, closed);
  signalGroups(groups, "SIGKILL");
}

/** Test runners often give their browsers and servers process groups of their own. */
async function groupsUnder(leader: number): Promise<Set<number>> {
  const table = await promisify(execFile)("/bin/ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]).catch(
    () => {},
  );
  const rows = (table?.stdout ?? "").split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const family = new Set([leader]);
  const groups = new Set([leader]);
  for (const member of family) {
    for (const [pid, parent, group] of rows) {
      if (!pid || (parent !== member && group !== member)) continue;
      family.add(pid);
      if (group === pid) groups.add(pid);
    }
  }
  return groups;
}

function signalGroups(groups: Set<number>, signal: NodeJS.Signals): void {
  for (const group of groups) {
    try {
      process.kill(-group, signal);
    } catch {
      // The group has ended already.
    }
  }
}

async function atMost(ms: number, event: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([event, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]);
  clearTimeout(timer);
}
