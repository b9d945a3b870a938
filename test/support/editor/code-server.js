import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { findChromium } from "../../../scripts/setup/chromium.js";
import { addressOf, serve } from "../../../scripts/setup/profile.js";

const chromiumArgs = ["--disable-quic", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

/** Windows of code-server, as pages of one Chromium. desktop.js has the same shape. */
export async function driveCodeServer(profile, { viewport, scale = 1, trusted = true, flags = [] }) {
  const executablePath = await findChromium();
  const home = join(profile.directory, "home");
  mkdirSync(home, { recursive: true });
  // A page's goodbye can be lost as it unloads. Its extension host then waits this many seconds for it, not three hours.
  const env = { ...profile.env, HOME: home, CODE_SERVER_RECONNECTION_GRACE_TIME: "15" };
  const [server, context] = await Promise.all([
    serve({ ...profile, env }, ["--auth=none", ...(trusted ? ["--disable-workspace-trust"] : []), ...flags]),
    // A profile on disk keeps the workbench's compiled code from one window to the next.
    chromium.launchPersistentContext(join(profile.directory, "browser"), {
      executablePath,
      args: chromiumArgs,
      headless: !process.env.TASK_CONTRACT_HEADED,
      viewport,
      deviceScaleFactor: scale,
      // With no GPU, a spinner keeps a core busy.
      reducedMotion: "reduce",
      permissions: ["clipboard-read", "clipboard-write"],
    }),
  ]);

  return {
    origin: server.origin,
    context,
    pid: () => server.child.pid,
    async open(path, { query = "" } = {}) {
      const page = await context.newPage();
      page.on("dialog", (dialog) => dialog.accept().catch(() => {}));
      await page.goto(addressOf(server.origin, path) + query, { waitUntil: "commit" });
      return page;
    },
    async close(page) {
      // A page that merely vanishes is taken for a lost connection, and its extension host waits for it.
      await page.goto("about:blank").catch(() => {});
      await page.close();
    },
    async stop() {
      await context.close();
      server.stop();
    },
  };
}
