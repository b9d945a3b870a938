import { runWithToolchain } from "./setup/toolchain.js";

await runWithToolchain(() => import("./package/main.js"));
