import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import which from "which";
import { root } from "./paths.js";
import { run } from "./processes.js";

/** Debian's package and program. With no browser around the page, the editor's tests take a fifth less time. */
const preferred = process.env.TASK_CONTRACT_HEADED ? "chromium" : "chromium-headless-shell";

/** Finds or installs a Chromium, and gives its executable. */
export async function findChromium() {
  const chosen = process.env.TASK_CONTRACT_CHROMIUM;
  if (chosen && !existsSync(chosen)) throw new Error(`There is no browser at ${chosen}. Check TASK_CONTRACT_CHROMIUM.`);
  const found = chosen || installed();
  if (found) return found;

  console.log("Installing Chromium…");
  if (process.getuid?.() === 0 && (await aptHasChromium())) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    await run("apt-get", ["install", "-y", "--no-install-recommends", preferred, "fonts-liberation"], {
      env,
      quiet: true,
    });
  } else {
    await run(process.execPath, [join(root, "node_modules/playwright-core/cli.js"), "install", "chromium"]);
  }
  return installed();
}

function installed() {
  const names = [preferred, "chromium", "chromium-browser", "google-chrome"];
  const onPath = names.map((name) => which.sync(name, { nothrow: true }));
  return [...onPath, chromium.executablePath()].find((path) => path && existsSync(path));
}

async function aptHasChromium() {
  if (!which.sync("apt-get", { nothrow: true })) return false;
  // One unreachable source fails the update, though the others' lists may serve.
  await run("apt-get", ["update"], { quiet: true }).catch((error) => console.error(error.message));
  return (await run("apt-cache", ["search", "--names-only", `^${preferred}$`], { quiet: true })).startsWith(
    `${preferred} `,
  );
}
