// biome-ignore-all lint/suspicious/noTemplateCurlyInString: references in the setting look like templates
import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseMcpServers, secretNames } from "../../../src/agent/mcp-settings.ts";

describe("the mcpServers setting", () => {
  const folder = resolve("/projects/shop");
  const env = { TOKEN: "from-env-$&", TOOLS: "/opt/tools" };
  const secret = async (name) => ({ github: "from-secret-${env:TOKEN}" })[name];
  const parse = (setting) => parseMcpServers(setting, { env, secret, folder });
  const transport = async (entry) => (await parse({ s: entry })).s.transport;

  it("reads one local server alike from each client's configuration", async () => {
    const entry = { command: "npx", args: ["-y", "notes"], env: { PORT: "80" } };
    const expected = await parse({ notes: entry });
    assert.deepEqual(expected.notes.transport, { type: "stdio", ...entry, cwd: undefined });
    for (const setting of [
      { mcpServers: { notes: { ...entry, disabled: false, autoApprove: ["save"], transportType: "stdio" } } },
      { servers: { notes: { type: "stdio", ...entry, env: { PORT: 80 } } }, inputs: [] },
      { notes: { transport: { type: "stdio", ...entry } }, off: { disabled: true, command: "${secret:unset}" } },
    ]) {
      assert.deepEqual(await parse(setting), expected);
    }
  });

  it("takes a server that is itself named servers", async () => {
    assert.deepEqual(Object.keys(await parse({ servers: { command: "x" } })), ["servers"]);
  });

  it("chooses a remote transport by its type, or else by its URL", async () => {
    for (const [entry, type] of [
      [{ url: "http://127.0.0.1/mcp" }, "streamableHttp"],
      [{ url: "http://127.0.0.1/sse?a=1" }, "sse"],
      [{ url: "http://127.0.0.1/sse", type: "http" }, "streamableHttp"],
      [{ url: "http://127.0.0.1/x", transport: "sse" }, "sse"],
    ]) {
      assert.equal((await transport(entry)).type, type);
    }
  });

  it("resolves each reference once, and lists what is secret", async () => {
    const { s } = await parse({
      s: {
        command: "~/bin/notes",
        args: ["${workspaceFolder}", "${env:TOOLS}/x", "${UNSET:-/tmp}", "${input:github}"],
        cwd: "sub",
        env: { A: "${TOKEN}", API_KEY: "typed-in", MODE: "plain" },
      },
    });
    assert.deepEqual(s.transport, {
      type: "stdio",
      command: `${homedir()}/bin/notes`,
      args: [folder, "/opt/tools/x", "/tmp", "from-secret-${env:TOKEN}"],
      cwd: join(folder, "sub"),
      env: { A: "from-env-$&", API_KEY: "typed-in", MODE: "plain" },
    });
    assert.deepEqual(s.secrets.sort(), ["from-env-$&", "from-secret-${env:TOKEN}", "typed-in"]);
  });

  it("lists the secrets that it refers to", () => {
    const setting = {
      a: { headers: { x: "Bearer ${secret:one}" }, args: ["${input:two}", "${secret:one}", "${env:X}"] },
    };
    assert.deepEqual(secretNames(setting), ["one", "two"]);
  });

  for (const [entry, message] of [
    ["npx notes", /must be an object/],
    [{}, /needs a "command" or a "url"/],
    [{ url: "localhost:3000" }, /starts with http/],
    [{ command: "x", args: "a b" }, /"args" is wrong/],
    [{ command: "x", blockTools: ["rm"] }, /"blockTools" is not a field.*blockedTools/],
    [{ command: "x", env: { A: "${env:UNSET}" } }, /variable UNSET is not set/],
    [{ command: "x", args: ["${secret:unset}"] }, /secret "unset" is not set/],
    [{ command: "${command:pick}" }, /\$\{command:pick\} is not a reference/],
  ]) {
    it(`names the server and the cause for ${JSON.stringify(entry)}`, async () => {
      await assert.rejects(parse({ notes: entry }), { message: /^The MCP server "notes"/ });
      await assert.rejects(parse({ notes: entry }), { message });
    });
  }

  it("refuses a list", () => assert.rejects(parse([{ command: "x" }]), /must be an object/));
});
