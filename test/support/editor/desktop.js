import { _electron } from "playwright-core";
import { run, stopAtExit } from "../../../scripts/setup/processes.js";

/** Windows of desktop VS Code, through Playwright's Electron support. code-server.js has the same shape. */
export function driveDesktop(profile, { viewport, scale = 1, trusted = true }) {
  const [executablePath] = profile.editor.launch;
  const { env } = profile;
  const args = [
    ...profile.args,
    ...["--no-sandbox", "--disable-gpu-sandbox", "--disable-updates", "--skip-welcome", "--skip-release-notes"],
    ...["--password-store=basic", "--use-mock-keychain", `--force-device-scale-factor=${scale}`, "--new-window"],
    ...(trusted ? ["--disable-workspace-trust"] : []),
  ];
  let application;
  let stopApplication;

  async function firstWindow(paths) {
    application = await _electron.launch({ executablePath, args: [...args, ...paths], env, timeout: 120_000 });
    stopApplication = stopAtExit(application.process());
    return application.firstWindow();
  }

  async function furtherWindow(paths, { sameAs }) {
    const [page] = await Promise.all([
      application.waitForEvent("window"),
      // Asked for a folder that it already shows, the desktop only focuses that window.
      sameAs
        ? sameAs.execute("workbench.action.duplicateWorkspaceInNewWindow")
        : run(executablePath, [...args, ...paths], { env, quiet: true }),
    ]);
    return page;
  }

  async function stop() {
    await application?.close();
    stopApplication?.();
    application = undefined;
  }

  return {
    pid: () => application.process().pid,
    async open(path, options = {}) {
      const paths = path ? [path] : [];
      const page = await (application ? furtherWindow(paths, options) : firstWindow(paths));
      await page.setViewportSize(viewport);
      return page;
    },
    close: (page) => (application.windows().length > 1 ? page.close() : stop()),
    stop,
  };
}
