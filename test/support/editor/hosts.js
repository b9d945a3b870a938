import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { until } from "./until.js";

/**
 * Reaches each window's extension host through the probe, a test-only extension that calls back on a private socket.
 * A host is `{pid, alive, evaluate(fn, ...args)}`.
 */
export async function listenForHosts(directory) {
  const socketPath = join(process.platform === "win32" ? "\\\\.\\pipe" : "", directory, "probe");
  const hosts = [];
  const server = createServer((socket) => hosts.push(hostOn(socket)));
  await once(server.listen(socketPath), "listening");

  return {
    env: { TASK_CONTRACT_PROBE: socketPath },
    /** Must come before any other install: the editor adopts a bare folder only while it has no extension list. */
    installProbe(profile) {
      cpSync(join(import.meta.dirname, "probe"), join(profile.extensions, "task-contract-tests.probe-1.0.0"), {
        recursive: true,
      });
    },
    /** The host that starts as a result of `action`. `nudge` is called until it does. */
    async startedBy(action, nudge = async () => {}) {
      const known = hosts.length;
      await action();
      const host = await until("an extension host to start", async () => hosts[known] ?? void (await nudge()), 120_000);
      host.pid = await host.evaluate(() => process.pid);
      return host;
    },
    close: () => server.close(),
  };
}

function hostOn(socket) {
  const calls = new Map();
  let lastId = 0;
  const input = createInterface({ input: socket });
  input.on("error", () => socket.destroy());
  input.on("line", (line) => {
    const { id, value, error } = JSON.parse(line);
    if (error) calls.get(id).reject(new Error(`In the extension host: ${error}`));
    else calls.get(id).resolve(value);
    calls.delete(id);
  });
  socket.on("close", () => {
    for (const call of calls.values()) call.reject(new Error("The extension host ended during the call."));
  });

  return {
    get alive() {
      return !socket.destroyed;
    },
    evaluate(fn, ...args) {
      if (socket.destroyed) return Promise.reject(new Error("The extension host has ended."));
      const call = Promise.withResolvers();
      calls.set(++lastId, call);
      socket.write(`${JSON.stringify({ id: lastId, source: String(fn), args })}\n`);
      return call.promise;
    },
  };
}
