import { generateKeyPairSync, randomBytes } from "node:crypto";
import { hiddenIn } from "../../../src/text/keys/placeholders.ts";

// Made at run time, so that no scanner takes the repository for leaking one.

export const secretOf = (length) => randomBytes(length).toString("hex").slice(0, length);
export const token = () => `ghp_${secretOf(36)}`;
export const privateKey = (options) =>
  generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem", ...options });
export const hideKeys = async (text, known) => (await hiddenIn(text, known)).text;
export const bodyOf = (pem) => pem.trim().split("\n").slice(1, -1);
