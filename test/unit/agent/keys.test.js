import assert from "node:assert/strict";
import { parseBaseUrl } from "../../../src/agent/base-url.ts";
import { hasKey, keyFor, storeKey } from "../../../src/agent/keys.ts";
import { proxyFrom } from "../../../src/agent/proxy.ts";
import { redactor } from "../../../src/agent/redact.ts";

describe("API keys", () => {
  const own = { provider: "anthropic" };
  const other = { provider: "anthropic", baseUrl: "http://127.0.0.1:8080/v1" };
  let values, secrets;
  beforeEach(() => {
    values = new Map();
    secrets = {
      get: async (name) => values.get(name),
      store: async (name, value) => void values.set(name, value),
      delete: async (name) => void values.delete(name),
    };
  });
  const key = (endpoint, variable = "", env = {}) => keyFor(endpoint, secrets, variable, env);

  it("gives a key only to the provider and the address that it was entered for", async () => {
    await storeKey(own, secrets, "sk-own");
    assert.deepEqual([await key(own), await key({ provider: "gemini" })], ["sk-own", undefined]);
    await assert.rejects(key(other), /entered for the provider's own address, so it is not sent to http:\/\/127/);
    assert.equal(await hasKey(other, secrets), false);
    await storeKey(other, secrets, "sk-other");
    assert.deepEqual([await key(own), await key({ ...other, baseUrl: `${other.baseUrl}/` })], ["sk-own", "sk-other"]);
  });

  it("takes an empty key to mean none", async () => {
    await storeKey(own, secrets, "sk-own");
    await storeKey(other, secrets, "");
    assert.equal(await key(other), undefined);
    await storeKey(own, secrets, " ");
    assert.equal(values.size, 0);
  });

  it("reads a key as people paste it", async () => {
    for (const typed of [
      " sk-a=\n",
      '"sk-a="',
      "Bearer sk-a=",
      "export ANTHROPIC_API_KEY='sk-a='",
      "\ufeffsk-a=\u200b",
    ]) {
      await storeKey(own, secrets, typed);
      assert.equal(await key(own), "sk-a=");
    }
  });

  it("prefers the named variable, and names it when it is unset", async () => {
    await storeKey(own, secrets, "sk-own");
    for (const name of ["MY_KEY", "$MY_KEY", "%MY_KEY%"])
      assert.equal(await key(other, name, { MY_KEY: "sk-env\n" }), "sk-env");
    await assert.rejects(key(own, "MY_KEY"), /variable MY_KEY.* is not set/);
  });

  it("does not repeat a key that was typed in place of a variable's name", async () => {
    for (const typed of ["sk-ant-123", "gsk_aB3dE", "AIzaSyA1"]) {
      await assert.rejects(key(own, typed), ({ message }) => message.includes("apiKeyEnv") && !message.includes(typed));
    }
  });

  it("is redacted in text, JSON and URLs, unless it is a dummy", () => {
    const secret = 'ab"cd/ef+gh';
    const text = `${secret} ${JSON.stringify(secret)} ?k=${encodeURIComponent(secret)} ollama`;
    assert.equal(redactor([secret, "ollama", ""])(text), '[redacted] "[redacted]" ?k=[redacted] ollama');
  });
});

describe("base URLs", () => {
  it("reads one address however it is typed", () => {
    const clean = "http://localhost:8080/v1";
    for (const typed of [
      clean,
      ` ${clean}/ `,
      "localhost:8080/v1",
      `${clean}/chat/completions`,
      "HTTP://LOCALHOST:8080/v1",
    ]) {
      assert.equal(parseBaseUrl(typed), clean);
    }
    assert.deepEqual([parseBaseUrl("example.com/v1"), parseBaseUrl(" ")], ["https://example.com/v1", undefined]);
  });

  it("refuses what is no address, or holds a password", () => {
    for (const typed of ["my server", "file:///x"]) assert.throws(() => parseBaseUrl(typed), /not an http or https/);
    assert.throws(() => parseBaseUrl("http://me:pw@localhost"), /password/);
  });
});

describe("the proxy", () => {
  const http = { proxy: "", noProxy: [], proxySupport: "override" };
  const env = { HTTPS_PROXY: "http://127.0.0.1:1", NO_PROXY: "a.test, b.test" };
  const local = ["localhost", "127.0.0.1", "[::1]"];

  it("comes from the editor's settings before the environment, and spares this machine", () => {
    assert.deepEqual(proxyFrom(http, env), { url: "http://127.0.0.1:1/", noProxy: [...local, "a.test", "b.test"] });
    const set = { ...http, proxy: "127.0.0.1:2", noProxy: ["c.test"] };
    assert.deepEqual(proxyFrom(set, env), { url: "http://127.0.0.1:2/", noProxy: [...local, "c.test"] });
  });

  it("is absent when unset, turned off or excluded for all", () => {
    assert.equal(proxyFrom(http, {}), undefined);
    assert.equal(proxyFrom({ ...http, proxySupport: "off" }, env), undefined);
    assert.equal(proxyFrom({ ...http, noProxy: ["*"] }, env), undefined);
  });

  it("must be a URL", () => assert.throws(() => proxyFrom({ ...http, proxy: "ftp://x" }, {}), /http\.proxy/));
});
