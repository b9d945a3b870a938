import { mkdirSync } from "node:fs";
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { parentPort } from "node:worker_threads";

if (parentPort) {
  // The SDK starts a thread on this file to index its workspace, which is always empty.
  const port = parentPort;
  port.on("message", ({ requestId }) => port.postMessage({ type: "indexResult", requestId, files: [] }));
} else {
  // The cache covers only what is loaded after this call, hence the two files.
  const cache = join(process.argv[2] ?? "", "compile-cache");
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  enableCompileCache(cache);
  require("./cline.cjs");
}
