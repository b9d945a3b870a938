import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { stopAtExit } from "../setup/processes.js";
import { addressOf, serve } from "../setup/profile.js";

// The browser keeps code-server's secrets by origin, so a stored key is found again only on the same port.
const usualPort = 8417;

/** Opens the editor for a person: `{greeting, ended}`, the latter a promise of its exit code. */
export async function openEditor(profile, folder, { isSample, isDemo }) {
  const flags = isSample ? ["--disable-workspace-trust"] : [];
  if (profile.editor.kind === "desktop") return openDesktop(profile, folder, flags);
  return openCodeServer(profile, folder, flags, !isDemo && (await isFree(usualPort)) ? usualPort : 0);
}

async function openDesktop({ editor, args, env }, folder, flags) {
  const child = spawn(editor.launch[0], [...args, ...flags, "--new-window", folder], { env, stdio: "ignore" });
  stopAtExit(child);
  await once(child, "spawn");
  return { greeting: "VS Code is opening, in a profile apart from your own.", ended: endOf(child) };
}

async function openCodeServer(profile, folder, flags, port) {
  writeFileSync(profile.config, `auth: password\npassword: "${passwordOf(profile)}"\n`, { mode: 0o600 });
  const { origin, child } = await serve(profile, flags, port);
  const greeting = `Address:  ${addressOf(origin, folder)}\nPassword: ${passwordOf(profile)}`;
  return { greeting, ended: endOf(child) };
}

function passwordOf({ config }) {
  const kept = existsSync(config) && /^password: "?(\w+)/m.exec(readFileSync(config, "utf8"))?.[1];
  return kept || randomBytes(12).toString("hex");
}

function isFree(port) {
  return new Promise((resolve) => {
    const server = createServer().on("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

async function endOf(child) {
  const [code, signal] = await once(child, "exit");
  if (code !== 0) console.error(`The editor ended with ${signal ?? `exit code ${code}`}.`);
  return code ?? 1;
}
