import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { cache } from "./paths.js";
import { run } from "./processes.js";

// The launcher that starts a command under Landlock. npm would install only the one for this machine, and one .vsix
// serves every machine, so they are fetched here.

const VERSION = "0.1.1";
const SHA256 = {
  x64: "a752bc72f111fcc573c3e61fb90fa544541dac0ca498d2e279e1630d7c659b31",
  arm64: "f6ae2ad5893e3123f45329ade5518b33c3ac3b102978001ff1c6a6a8ebe2ad9b",
};

export const LANDLOCK_ARCHITECTURES = Object.keys(SHA256);

/** The folder of the unpacked package, whose program is `bin/landlock-run`. */
export async function landlockPackage(arch) {
  const home = join(cache, `landlock-${arch}-${VERSION}`);
  if (existsSync(home)) return home;
  await mkdir(cache, { recursive: true });
  const cwd = await mkdtemp(`${home}-`);
  try {
    await run("npm", ["pack", `@deepseek-ai/node-addon-landlock-run-linux-${arch}@${VERSION}`], { cwd, quiet: true });
    await run("tar", ["-xzf", ...(await readdir(cwd))], { cwd, quiet: true });
    const program = await readFile(join(cwd, "package/bin/landlock-run"));
    if (createHash("sha256").update(program).digest("hex") !== SHA256[arch])
      throw new Error(`The Landlock launcher for ${arch} is not the one that was pinned.`);
    // Another build may have been quicker.
    await rename(join(cwd, "package"), home).catch((error) => existsSync(home) || Promise.reject(error));
    return home;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

/** The launcher for this machine, on Linux. */
export const landlockLauncher = async () =>
  process.platform === "linux" && process.arch in SHA256
    ? join(await landlockPackage(process.arch), "bin/landlock-run")
    : undefined;
