import { runWithToolchain } from "../setup/toolchain.js";

await runWithToolchain(() => import("./main.js"));
