import { spawn } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { scratchDirectory } from "./cleanup.js";
import { run, stopAtExit } from "./processes.js";

/** No welcome pages, no chat panel, and nothing fetched in the background. */
export const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "typescript.disableAutomaticTypeAcquisition": true,
};

/** An editor's settings, extensions and state, all under `directory` and apart from the developer's own. */
export function createProfile(editor, directory, extraEnv = {}) {
  const data = join(directory, "data");
  const extensions = join(directory, "extensions");
  const config = join(directory, "config.yaml");
  for (const path of [data, extensions]) mkdirSync(path, { recursive: true, mode: 0o700 });
  const args = [`--user-data-dir=${data}`, `--extensions-dir=${extensions}`];
  // An editor's terminal exports variables that would hand our launch to that editor, or override our flags.
  const foreign = /^(VSCODE_|CODE_SERVER_|ELECTRON_|(HASHED_)?PASSWORD$|PORT$|npm_)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !foreign.test(name)));
  if (editor.kind === "code-server") {
    args.push(`--config=${config}`);
    env.EXTENSIONS_GALLERY = "{}";
    // As when it is started from a terminal, it then keeps our PATH, and does not ask a login shell for one.
    env.VSCODE_CLI = "1";
  }
  return { editor, directory, data, extensions, config, args, env: { ...env, ...extraEnv } };
}

/** code-server's windows are remote ones, which take machine-scoped settings from a second file that overrides the first. */
export function writeSettings({ editor, data }, user, machine = user) {
  const scopes = editor.kind === "code-server" ? { User: user, Machine: machine } : { User: user };
  for (const [scope, settings] of Object.entries(scopes)) {
    mkdirSync(join(data, scope), { recursive: true });
    writeFileSync(join(data, scope, "settings.json"), JSON.stringify(settings, null, 2));
  }
}

export async function installExtension({ editor, args, env }, vsix) {
  const [command, ...rest] = editor.cli;
  await run(command, [...rest, ...args, "--install-extension", vsix, "--force"], { env, quiet: true });
}

/** The directory that the editor makes of a .vsix, outside any profile in use. */
export async function unpackExtension(editor, vsix) {
  const profile = createProfile(editor, scratchDirectory("unpacked"));
  await installExtension(profile, vsix);
  const entries = readdirSync(profile.extensions, { withFileTypes: true });
  return join(profile.extensions, entries.find((entry) => entry.isDirectory()).name);
}

/** Starts code-server on loopback, and gives `{origin, child, stop}` once it listens. */
export async function serve({ editor, args, env }, flags, port = 0) {
  const [command, ...rest] = editor.launch;
  const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const all = [...args, `--bind-addr=127.0.0.1:${port}`, "--disable-getting-started-override", ...offline, ...flags];
  // Detached, or Ctrl+C would end the server first and leave its children with no ancestor to find them by.
  const child = spawn(command, [...rest, ...all], { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const stop = stopAtExit(child);
  const origin = await new Promise((resolve, reject) => {
    let recent = [];
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        recent = [...recent.slice(-20), line];
        const address = /listening on (http:\/\/[\d.:]+)/.exec(line)?.[1];
        if (address) resolve(address);
      });
    }
    child.on("error", reject);
    child.on("close", () => reject(new Error(`code-server ended before it listened:\n${recent.join("\n")}`)));
  });
  return { origin, child, stop };
}

/** The address at which code-server shows a folder, a .code-workspace file or, with no path, an empty window. */
export function addressOf(origin, path) {
  if (!path) return `${origin}/?ew=true`;
  const kind = path.endsWith(".code-workspace") ? "workspace" : "folder";
  return `${origin}/?${kind}=${path.split("/").map(encodeURIComponent).join("/")}`;
}
