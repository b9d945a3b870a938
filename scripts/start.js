import { runWithToolchain } from "./setup/toolchain.js";

await runWithToolchain(() => import("./start/main.js"));
