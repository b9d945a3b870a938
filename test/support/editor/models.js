import { cpSync } from "node:fs";
import { join } from "node:path";
import { startModel } from "../scripted-model.js";

/** The picker looks for Ollama and LM Studio. With `env` it finds this server, and never the developer's own. */
export async function startLocalServers() {
  const server = await startModel();
  return { server, env: { OLLAMA_HOST: server.origin, LMSTUDIO_HOST: server.origin } };
}

/** Must come before any other install: the editor adopts a bare folder only while it has no extension list. */
export function installChatModel({ extensions }) {
  const folder = join(extensions, "task-contract-tests.chat-model-1.0.0");
  cpSync(join(import.meta.dirname, "chat-model"), folder, { recursive: true });
}
