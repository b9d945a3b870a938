import { execFileSync } from "node:child_process";
import { once } from "node:events";
import spawn from "cross-spawn";
import { atExit } from "./cleanup.js";

const isWindows = process.platform === "win32";

/** Runs a program to its end. Its output goes to the terminal or, if `quiet`, into the result or the error. */
export async function run(command, args, { quiet = false, name = [command, ...args].join(" "), ...options } = {}) {
  const child = spawn(command, args, { stdio: quiet ? "pipe" : "inherit", ...options });
  const stop = stopAtExit(child);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (data) => (output += data));
  const [code, signal] = await once(child, "close").finally(stop);
  if (code !== 0) throw new Error(`${name} ended with ${signal ?? code}.\n${output}`.trim());
  return output;
}

/** Makes sure that a child and its descendants do not outlive this process. Call the result to end them now. */
export function stopAtExit(child) {
  return atExit(() => {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
    for (const { pid } of [child, ...descendants(child.pid)]) kill(pid);
  });
}

/** Every process below `ancestor`, as `{pid, parent, command}`. */
export function descendants(ancestor) {
  const all = processTable();
  // Windows goes on naming a dead parent after its id is reused, so there a child must also be the younger.
  const candidates = (pid) => (isWindows ? all.slice(all.findIndex((p) => p.pid === pid) + 1) : all);
  const below = (pid) => candidates(pid).flatMap((p) => (p.parent === pid ? [p, ...below(p.pid)] : []));
  return below(ancestor);
}

export function killDescendants(ancestor) {
  for (const { pid } of descendants(ancestor)) kill(pid);
}

export function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

function processTable() {
  const query =
    "Get-CimInstance Win32_Process | sort CreationDate | % { $_.ProcessId, $_.ParentProcessId, $_.CommandLine -join ' ' }";
  const [command, ...args] = isWindows
    ? ["powershell", "-NoProfile", "-Command", query]
    : ["ps", "-A", "-ww", "-o", "pid=,ppid=,args="];
  const table = execFileSync(command, args, { encoding: "utf8", maxBuffer: 64 << 20 });
  return [...table.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}
