import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

export const MB = 2 ** 20;

/** Milliseconds on the machine's monotonic clock, which unlike `performance.now()` is the same in every process. */
export const clock = () => Number(process.hrtime.bigint()) / 1e6;

/** When the scripted model had read a request, on that clock. */
export const arrivalOf = (request) => request.at + clock() - performance.now();

/** Waits until the editor has finished drawing, as it does while a person reads. It gives up after 15 seconds. */
export async function quiet() {
  const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;
  for (let tries = 0; tries < 30; tries++) {
    const before = idleMs();
    await sleep(500);
    if (idleMs() - before > 425) return;
  }
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs the samplers in turn, so that a busy moment hits them alike, and gives each one's samples. */
export async function alternately(rounds, samplers, { warmUp = 0 } = {}) {
  const samples = samplers.map(() => []);
  for (let round = -warmUp; round < rounds; round++) {
    for (const [index, sampler] of samplers.entries()) {
      const sample = await sampler();
      if (round >= 0) samples[index].push(sample);
    }
  }
  return samples;
}

export function median(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A process's resident memory, in MB. */
export function memoryOf(pid) {
  const [command, ...args] =
    process.platform === "win32"
      ? ["powershell", "-NoProfile", "-Command", `(Get-Process -Id ${pid}).WorkingSet64 -shr 10`]
      : ["ps", "-o", "rss=", "-p", String(pid)];
  return Number(execFileSync(command, args, { encoding: "utf8" })) / 1024;
}
