import { existsSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { findConda, fromConda } from "../setup/conda.js";
import { cache } from "../setup/paths.js";
import { run } from "../setup/processes.js";

const VERSION = "9.0.2";

/** Gives a function that runs ffmpeg, which is installed on first use. Without conda, one on PATH has to do. */
export async function obtainFfmpeg() {
  const program = await findFfmpeg();
  return (...args) => run(program, ["-y", "-loglevel", "error", ...args]);
}

async function findFfmpeg() {
  const home = join(cache, `ffmpeg-${VERSION}`);
  const program = join(home, "bin/ffmpeg");
  if (existsSync(program)) return program;
  const conda = findConda();
  if (!conda && which.sync("ffmpeg", { nothrow: true })) return "ffmpeg";
  if (!conda) throw new Error("Recording needs ffmpeg. Install it, or micromamba to fetch it.");
  console.log("Installing ffmpeg…");
  await fromConda(conda, home, `ffmpeg=${VERSION}`);
  return program;
}
