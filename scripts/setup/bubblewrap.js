import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { findConda, fromConda } from "./conda.js";
import { cache } from "./paths.js";

const VERSION = "0.11.1";

/** On Linux, installs the bubblewrap that rehearsals are tested with, and puts it on PATH. Without conda, one that is there has to do. */
export async function useBubblewrap() {
  if (process.platform !== "linux") return;
  const home = join(cache, `bubblewrap-${VERSION}`);
  const conda = findConda();
  if (!existsSync(join(home, "bin/bwrap"))) {
    if (!conda && which.sync("bwrap", { nothrow: true })) return;
    if (!conda) throw new Error("The sandbox needs bubblewrap. Install it, or micromamba to fetch it.");
    console.log("Installing bubblewrap…");
    await fromConda(conda, home, `bubblewrap=${VERSION}`);
  }
  process.env.PATH = `${join(home, "bin")}${delimiter}${process.env.PATH}`;
}
