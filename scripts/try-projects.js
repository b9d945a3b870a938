import { runWithToolchain } from "./setup/toolchain.js";

await runWithToolchain(() => import("./try-projects/main.js"));
