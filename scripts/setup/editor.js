import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import which from "which";
import { findCodeServer, isCodeServerAtHand } from "./code-server.js";
import { cache, typedPath } from "./paths.js";

const hasDisplay = process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/**
 * Finds or installs an editor: `{kind: "desktop" | "code-server", launch: argv, cli: argv}`.
 * Tests leave the developer's own VS Code alone, since it updates itself and may be running.
 */
export async function findEditor({ preferInstalled = false } = {}) {
  const { TASK_CONTRACT_VSCODE: desktop, TASK_CONTRACT_CODE_SERVER: server } = process.env;
  if (desktop && server) throw new Error("Set TASK_CONTRACT_VSCODE or TASK_CONTRACT_CODE_SERVER, not both.");
  if (desktop) return /[\\/]/.test(desktop) ? desktopAt(typedPath(desktop)) : downloadDesktop(desktop);
  if (server) return findCodeServer(server);
  const installed = preferInstalled && hasDisplay && installedDesktop();
  if (installed) return desktopAt(installed);
  if (process.platform === "linux" && (!hasDisplay || isCodeServerAtHand())) return findCodeServer();
  return downloadDesktop("stable");
}

function installedDesktop() {
  const onPath = which.sync("code", { nothrow: true });
  const home = onPath && join(dirname(realpathSync(onPath)), "..");
  const application = "/Applications/Visual Studio Code.app/Contents/MacOS";
  const candidates = {
    darwin: [join(application, "Code"), join(application, "Electron")],
    win32: [home && join(home, "Code.exe")],
    linux: [home && join(home, "code"), "/usr/share/code/code", "/snap/code/current/usr/share/code/code"],
  };
  return candidates[process.platform]?.find((path) => path && existsSync(path));
}

async function downloadDesktop(version) {
  const executable = await downloadAndUnzipVSCode({ version, cachePath: join(cache, "vscode") }).catch((error) => {
    throw new Error(
      `Could not download VS Code ${version}: ${error.message}\nSet TASK_CONTRACT_VSCODE to the path of its executable.`,
    );
  });
  // Newer macOS builds name the executable Code, while the downloader still reports Electron.
  return desktopAt(existsSync(executable) ? executable : join(dirname(executable), "Code"));
}

function desktopAt(executable) {
  if (!existsSync(executable)) throw new Error(`There is no VS Code at ${executable}. Check TASK_CONTRACT_VSCODE.`);
  return { kind: "desktop", launch: [executable], cli: [resolveCliPathFromVSCodeExecutablePath(executable)] };
}
