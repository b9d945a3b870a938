import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs, { rmSync, symlinkSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { mock } from "node:test";
import iconv from "iconv-lite";
import { sendable } from "../../../src/workspace/reading/door.ts";
import { keepPlaceholderSecret } from "../../../src/workspace/reading/placeholder-secret.ts";
import { lookForSecrets, namesInSecretFile } from "../../../src/workspace/reading/secrets.ts";
import { makeProject, makeTarget, putFiles } from "../../support/target.js";
import { hideKeys } from "../text/fake-keys.js";

describe("the secrets that the door hides by value", () => {
  const [one, two] = ["Tr0ub4dor-horse-91", "Tr0ub4dor-zebra-92"];
  const env = (value) => `DB_NAME=app_test\nDB_PASSWORD=${value}\n`;
  const project = (files) => makeTarget(makeProject(files, { git: false }));
  const hides = async (target, value) => /^\[hidden-key:\w+\]$/.test(await sendable(target, value));
  const onPosix = process.platform === "win32" ? it.skip : it;

  for (const path of [".env", "a/b/c/.env.local", ".secrets/deep/db", "vendor/ours/.env", "build/prod.env"])
    it(`come from ${path}, with no look asked for`, async () => {
      const target = project({ [path]: env(one), ".gitignore": "*" });
      assert.deepEqual([await hides(target, one), await hides(target, "app_test")], [true, false]);
    });

  it("come from no template, source file or installed dependency", async () => {
    const paths = [
      ".env.example",
      "main.js",
      "config.example.yml",
      "dist/config.js",
      "node_modules/a/.env",
      "py/lib/.env",
      "vendor/a/.env",
    ];
    const files = Object.fromEntries(paths.map((path) => [path, env(one)]));
    assert.equal(await hides(project({ ...files, "py/pyvenv.cfg": "", "vendor/autoload.php": "" }), one), false);
  });

  for (const [path, text] of [
    ["shop/local_settings.py", `DATABASES = {"default": {"NAME": "app_test", "PASSWORD": "${one}"}}`],
    ["shop/settings/mine.py", `db = connect("app_test", "${one}")`],
    ["instance/config.py", `SECRET_KEY = '${one}'`],
    ["config/database.yml", `test:\n  database: app_test\n  password: ${one}\n`],
    ["app.properties", `db.url=postgres://app:${one}@db/app_test`],
  ])
    it(`come from the ignored settings file ${path}, which a traceback can quote`, async () => {
      const target = project({ [path]: text, ".gitignore": `/${path}` });
      assert.deepEqual([await hides(target, one), await hides(target, "app_test")], [true, false]);
    });

  it("come from a settings file that is not ignored only if they are named and random", async () => {
    const text = `PASSWORD = "${one}"\nMAIL_PASSWORD = "sunflower"\nSITE = "${two}"`;
    const target = project({ "settings.py": text });
    assert.deepEqual(await Promise.all([one, "sunflower", two].map((it) => hides(target, it))), [true, false, false]);
  });

  it("come from the whole repository when one of its folders is open", async () => {
    const root = makeProject({ "api/.env": env(one), "web/a.txt": "" });
    assert.ok(await hides(makeTarget(join(root, "web")), one));
  });

  it("do not come from the rest of a repository that holds the home folder", async () => {
    const root = makeProject({ "api/.env": env(one), "web/.env": env(two) });
    const { HOME, USERPROFILE } = process.env;
    Object.assign(process.env, { HOME: root, USERPROFILE: root });
    try {
      const target = makeTarget(join(root, "web"));
      assert.deepEqual([await hides(target, one), await hides(target, two)], [false, true]);
    } finally {
      for (const [name, value] of Object.entries({ HOME, USERPROFILE }))
        if (value === undefined) delete process.env[name];
        else process.env[name] = value;
    }
  });

  for (const [link, destination] of [
    [".env", "plain/values"],
    ["settings", "shared/.env"],
    [".secrets", "plain"],
  ])
    onPosix(`come through the link ${link} to ${destination}`, async () => {
      const outside = makeProject({ "plain/values": env(one), "shared/.env": env(one) }, { git: false });
      const target = project();
      symlinkSync(join(outside, destination), join(target.root, link));
      symlinkSync(target.root, join(target.root, "circle"));
      assert.ok(await hides(target, one));
    });

  onPosix("do not wait for a pipe with a secret file's name", async () => {
    const target = project({ "a/.env": env(one) });
    execFileSync("mkfifo", [join(target.root, ".env")]);
    assert.ok(await hides(target, one));
  });

  for (const [encoding, addBOM] of [
    ["utf8", true],
    ["utf16le", true],
    ["utf16le", false],
    ["utf16be", true],
    ["latin1", false],
  ])
    it(`are read from ${encoding}${addBOM ? " with a BOM" : ""}`, async () => {
      const target = project({ ".env": iconv.encode("PASSWORD=Käsekuchen\r\n", encoding, { addBOM }) });
      assert.ok(await hides(target, "Käsekuchen"));
      assert.deepEqual(await namesInSecretFile(join(target.root, ".env")), ["PASSWORD"]);
    });

  it("follow an edit of a known file, and stay hidden once it is gone", async () => {
    const target = project({ ".env": env(one) });
    assert.equal(await hides(target, two), false);
    putFiles(target.root, { ".env": env(two) });
    assert.ok(await hides(target, two));
    rmSync(join(target.root, ".env"));
    await lookForSecrets(target);
    assert.deepEqual([await hides(target, one), await hides(target, two)], [true, true]);
  });

  it("come from a new file, and from a named one outside the project, after a look", async () => {
    const [target, outside] = [project({ "a/b/c.txt": "" }), project({ values: env(two) })];
    assert.equal(await hides(target, one), false);
    putFiles(target.root, { "a/b/.env": env(one) });
    await lookForSecrets(target, [join(outside.root, "values"), join(outside.root, "absent")]);
    assert.deepEqual([await hides(target, one), await hides(target, two)], [true, true]);
  });

  it("are looked for again only in the folders that changed, and not by the door", async () => {
    const target = project({ "a/x.txt": "", "b/y.txt": "" });
    // A folder that has only just changed is always listed again.
    const later = Date.now() + 60_000;
    mock.method(Date, "now", () => later);
    const listing = mock.method(fs, "readdirSync");
    syncBuiltinESMExports();
    try {
      await lookForSecrets(target);
      listing.mock.resetCalls();
      putFiles(target.root, { "b/.env": env(one) });
      fs.utimesSync(join(target.root, "b"), 1, 1);
      await sendable(target, "text");
      assert.equal(listing.mock.callCount(), 0);
      await lookForSecrets(target);
      const listed = listing.mock.calls.map((call) => call.arguments[0]);
      assert.deepEqual([listed, await hides(target, one)], [[join(target.root, "b")], true]);
    } finally {
      mock.restoreAll();
      syncBuiltinESMExports();
    }
  });

  it("come from the environment's secret variables alone", async () => {
    const variables = { CANARY_PASSWORD: one, CANARY_BUILD: two, CANARY_KEY: "/etc/canary/key" };
    Object.assign(process.env, variables);
    try {
      const target = project();
      const hidden = await Promise.all(Object.values(variables).map((value) => hides(target, value)));
      assert.deepEqual(hidden, [true, false, false]);
    } finally {
      for (const name of Object.keys(variables)) delete process.env[name];
    }
  });

  it("have names, which are listed without any part of a value", async () => {
    const { root } = project({ ".env": '# OLD=1\nexport A=1\nB="x\nC=2"\nEMPTY=\n', "a.key": "c3VuZmxvd2Vy=\n" });
    const names = await Promise.all([".env", "a.key", "absent"].map((file) => namesInSecretFile(join(root, file))));
    assert.deepEqual(names, [["A", "B", "EMPTY"], [], []]);
  });
});

describe("a placeholder", () => {
  const password = "sunflower";
  const newStorage = (files) => join(makeProject(files, { git: false }), "storage");
  async function afterStartWith(storage) {
    await keepPlaceholderSecret(storage);
    return hideKeys(password, [password]);
  }

  it("cannot be worked out from its key, and is the same after a reload", async () => {
    const storage = newStorage();
    const first = await afterStartWith(storage);
    assert.ok(!first.includes(createHash("sha256").update(password).digest("hex").slice(0, 12)));
    assert.notEqual(await afterStartWith(newStorage()), first);
    assert.equal(await afterStartWith(storage), first);
    if (process.platform !== "win32") assert.equal(fs.statSync(join(storage, "placeholder-secret")).mode & 0o77, 0);
  });

  it("gets a new secret if the stored one is empty", async () => {
    const [one, other] = [1, 2].map(() => newStorage({ "storage/placeholder-secret": "" }));
    const first = await afterStartWith(one);
    assert.notEqual(await afterStartWith(other), first);
    assert.equal(await afterStartWith(one), first);
  });
});
