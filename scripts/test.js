import { runWithToolchain } from "./setup/toolchain.js";

await runWithToolchain(() => import("./test/main.js"));
