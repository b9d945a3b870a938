import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { startRuntime, withEnvironment } from "../../support/agent.js";

describe("runtime: a private certificate authority", () => {
  let directory, cert, key;
  before(function () {
    directory = mkdtempSync(join(tmpdir(), "task-contract-ca-"));
    [cert, key] = ["cert.pem", "key.pem"].map((name) => join(directory, name));
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(" ");
    // Only on Linux can a variable stand in for the system's store.
    if (process.platform !== "linux" || spawnSync("openssl", [...request, "-out", cert, "-keyout", key]).error)
      this.skip();
  });
  after(() => rmSync(directory, { recursive: true }));

  async function faultWith(variables) {
    const { agent, model, run, close } = await startRuntime();
    const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (socket) =>
      pipeline(socket, connect(new URL(model.origin).port, "127.0.0.1"), socket, () => {}),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    await withEnvironment(variables, () => agent.warm());
    model.script("Fine.");
    const { fault } = await run({ model: { baseUrl: `https://127.0.0.1:${server.address().port}/v1` } });
    server.close();
    await close();
    return fault?.message;
  }

  it("is refused with the remedy when nothing trusts it", async () => {
    assert.match(await faultWith({}), /self.signed certificate.*system's store.*NODE_EXTRA_CA_CERTS/);
  });

  it("is trusted from the system's store, even where Node's option for that has no effect", async () => {
    assert.equal(await faultWith({ SSL_CERT_FILE: cert, NODE_USE_SYSTEM_CA: "0" }), undefined);
  });

  it("is trusted from NODE_EXTRA_CA_CERTS", async () => {
    assert.equal(await faultWith({ NODE_EXTRA_CA_CERTS: cert }), undefined);
  });
});
