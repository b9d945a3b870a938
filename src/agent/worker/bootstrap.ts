import { mkdirSync } from "node:fs";
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";

// Left alone, V8 lets garbage reach four times the SDK's 90 MB before it collects.
setFlagsFromString("--heap-growing-percent=20");
// The cache covers only what is loaded after this call, hence the two files.
const cache = join(process.argv[2] ?? "", "compile-cache");
mkdirSync(cache, { recursive: true, mode: 0o700 });
enableCompileCache(cache);
require("./cline.cjs");
