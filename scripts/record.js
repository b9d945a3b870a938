import { runWithToolchain } from "./setup/toolchain.js";

await runWithToolchain(() => import("./record/main.js"));
