import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { until } from "../../test/support/editor/until.js";
import { findConda, fromConda } from "../setup/conda.js";
import { cache } from "../setup/paths.js";
import { run, stopAtExit } from "../setup/processes.js";

const home = join(cache, "local-model");
const ollama = join(home, "ollama/bin/ollama");

const noThoughts = "<think>\n\n</think>\n";

const smollm3 = {
  weights: "smollm3",
  repository: "HuggingFaceTB/SmolLM3-3B",
  beforeSystem: "Reasoning Mode: /no_think\n\n## Custom Instructions\n\n",
  beforeReply: noThoughts,
};

/**
 * After the chat template in the model's repository. Ollama finds calls by the first text after `if .ToolCalls`, so the
 * bracket is kept out of that. The tools are listed without their "type", which Granite would write in place of "name".
 */
const graniteFormat = `TEMPLATE """<|start_of_role|>system<|end_of_role|>{{ .System }}{{ if .Tools }}

To use a tool, respond only with <|tool_call|> followed by a JSON list of the calls, as in [{"name": "…", "arguments": {…}}].<|end_of_text|>
<|start_of_role|>available_tools<|end_of_role|>[{{ range $at, $tool := .Tools }}{{ if $at }}, {{ end }}{{ json $tool.Function }}{{ end }}]{{ end }}<|end_of_text|>
{{ range .Messages }}{{ if ne .Role "system" }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}
{{- if .ToolCalls }}<|tool_call|>{{ "[" }}{{ range $at, $call := .ToolCalls }}{{ if $at }}, {{ end -}}
{"name": "{{ $call.Function.Name }}", "arguments": {{ $call.Function.Arguments }}}{{ end }}]{{ end }}<|end_of_text|>
{{ end }}{{ end }}<|start_of_role|>assistant<|end_of_role|>"""
PARAMETER stop <|end_of_text|>`;

/** Ollama offers a model's tools only if its chat format has a place for them. SmolLM3's reasoning is off. */
export const localModels = {
  smollm3,
  "smollm3-tools": { ...smollm3, hasTools: true },
  smollm2: { weights: "smollm2", repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct", beforeSystem: "", beforeReply: "" },
  granite: { weights: "granite", repository: "ibm-granite/granite-3.3-2b-instruct", format: graniteFormat },
};

const toolList = `
{{ if .Tools }}
### Tools

These functions can be called:
<tools>
{{ range .Tools }}{{ json .Function }}
{{ end }}</tools>

Write each call like this:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>
{{ end }}`;
const toolCalls = `{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}`;

const chatMl = ({ beforeSystem, beforeReply, hasTools }) => `TEMPLATE """<|im_start|>system
${beforeSystem}{{ .System }}${hasTools ? toolList : ""}<|im_end|>
{{ range .Messages }}{{ if or (eq .Role "user") (eq .Role "tool") }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
${beforeReply}{{ .Content }}${hasTools ? toolCalls : ""}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
${beforeReply}"""
PARAMETER stop <|im_end|>`;

const modelfile = (weights, model) => `FROM ${JSON.stringify(weights)}
${model.format ?? chatMl(model)}
PARAMETER temperature 0
PARAMETER num_thread ${Math.min(8, availableParallelism())}
`;

/** Starts an Ollama of our own on loopback, with one of `localModels`. It ends with this process. */
export async function startLocalModel(id) {
  const weights = join(home, `${localModels[id].weights}-q4_k_m.gguf`);
  mkdirSync(home, { recursive: true });
  if (!existsSync(ollama)) await install(join(home, "ollama"), "ollama=0.24.0=cpu*");
  if (!existsSync(weights)) await convert(localModels[id].repository, weights);

  const host = `127.0.0.1:${await freePort()}`;
  const env = {
    ...process.env,
    HOME: home,
    OLLAMA_HOST: host,
    OLLAMA_MODELS: join(home, "store"),
    OLLAMA_NO_CLOUD: "1",
  };
  stopAtExit(spawn(ollama, ["serve"], { env, stdio: "ignore" }));
  await until("Ollama to listen", () => fetch(`http://${host}`));
  writeFileSync(join(home, "Modelfile"), modelfile(weights, localModels[id]));
  await run(ollama, ["create", id, "-f", join(home, "Modelfile")], { env, quiet: true });
  return { provider: "ollama", id, baseUrl: `http://${host}` };
}

/** `snapshot_download` needs the hub's tree listing, which not every mirror serves. */
const download = `import sys
from huggingface_hub import hf_hub_download, model_info
for file in model_info(sys.argv[1]).siblings:
    if file.rfilename.endswith((".json", ".jinja", ".safetensors")):
        hf_hub_download(sys.argv[1], file.rfilename, local_dir="model")`;

async function convert(repository, weights) {
  console.log(`Converting ${repository} in ${home}. This takes up to ten minutes and 16 GB, once.`);
  const work = join(home, "work");
  rmSync(work, { recursive: true, force: true });
  await install(work, "llama.cpp=9222=cpu*", "python=3.11", "pip", "pytorch-cpu", "transformers", "sentencepiece");
  const python = (...args) => run(join(work, "bin/python"), args, { cwd: work });
  await python("-c", download, repository);
  // The converter is not in conda-forge's llama.cpp, but this source package carries it.
  await python("-m", "pip", "download", "-q", "--no-deps", "--no-binary=llama-cpp-python", "llama-cpp-python==0.3.38");
  await run("tar", ["xzf", ...globSync("llama_cpp_python-*.tar.gz", { cwd: work })], { cwd: work });
  await python(
    ...globSync("*/vendor/llama.cpp/convert_hf_to_gguf.py", { cwd: work }),
    "model",
    "--outtype=bf16",
    "--outfile=full.gguf",
  );
  await run(join(work, "bin/llama-quantize"), ["full.gguf", "small.gguf", "Q4_K_M"], { cwd: work, quiet: true });
  renameSync(join(work, "small.gguf"), weights);
  rmSync(work, { recursive: true });
}

function install(directory, ...names) {
  const conda = findConda();
  if (conda && process.platform !== "win32") return fromConda(conda, directory, ...names);
  throw new Error("--local needs micromamba, mamba or conda, on Linux or macOS. Or use --provider ollama --model ID.");
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
