import { runWithToolchain } from "./setup/toolchain.js";

await runWithToolchain(() => import("./try-commits/main.js"));
