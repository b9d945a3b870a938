import { execFileSync } from "node:child_process";

export const MB = 2 ** 20;

/** Milliseconds on the machine's monotonic clock, which unlike `performance.now()` is the same in every process. */
export const clock = () => Number(process.hrtime.bigint()) / 1e6;

/** When the scripted model had read a request, on that clock. */
export const arrivalOf = (request) => request.at + clock() - performance.now();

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
