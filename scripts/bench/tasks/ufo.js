import { readFileSync } from "node:fs";
import { join } from "node:path";

const inFile = (path, name) => ({ path, from: `export function ${name}(`, until: "\n}\n" });
const [parseHost, normalizeURL] = [inFile("src/parse.ts", "parseHost"), inFile("src/utils.ts", "normalizeURL")];
const helpers = { path: "src/port.ts", text: "export function withoutDefaultPort(" };
const before = (old_text, added) => ({ old_text, new_text: added + old_text });

const slip = {
  path: "src/port.ts",
  old_text: "  return getPort(input) === DEFAULT_PORTS[protocolName] ? withoutPort(input) : input;\n",
  new_text: "  return getPort(input) === DEFAULT_PORTS[protocolName]\n    ? withoutPort(input)\n    : input;\n",
};

/** A feature for unjs/ufo, with one line that is too long for Prettier. See `scripted.js` for the fields. */
export const ufo = {
  project: {
    name: "ufo",
    releases: [
      {
        registry: "npm",
        name: "ufo",
        version: "1.6.3",
        checksum: "sha256:17cf1908f276f024099f160ac06c6de17622eb0580f9af90d91fbefe5d9ad245",
      },
    ],
    manifests: {
      "package.json": {
        scripts: { lint: "prettier -c src test", "lint:fix": "prettier -w src test", test: "vitest run" },
        devDependencies: { prettier: "3.7.4", vitest: "1.6.1" },
        packageManager: undefined,
      },
    },
    files: { ".prettierrc": "{}\n", "sources.mjs": readFileSync(join(import.meta.dirname, "ufo-sources.js"), "utf8") },
    ignored: ["node_modules"],
    setUp: [
      "node sources.mjs && rm sources.mjs",
      "npm install --no-package-lock --no-audit",
      "npm run lint:fix",
      "npm test",
    ],
  },
  request:
    "Add helpers for ports: getPort, withPort, withoutPort and withoutDefaultPort. They must work with IPv6 hosts, " +
    "which parseHost gets wrong, and normalizeURL should drop a default port. Add tests, and document them in the README.",
  mustSee: [parseHost, normalizeURL, { path: "package.json", text: "lint:fix" }],
  contract: {
    goal: "Add helpers that read, set and remove a URL's port, and drop default ports in normalizeURL.",
    findings:
      "parseURL gives the host with its port, and parseHost splits that at the first colon, which breaks [::1]:80. " +
      "src/index.ts exports each module whole. Tests use Vitest, and Prettier checks src and test.",
    format: "npm run lint:fix",
    checks: [{ command: "npm run lint" }, { command: "npm test" }],
    criteria: ['getPort("http://[::1]:3000") is "3000".', 'normalizeURL("https://a.example:443/") has no port.'],
  },
  slip,
  comments: [
    { path: "src/port.ts", on: "const DEFAULT_PORTS", text: "Why is ftp not here?" },
    { path: "src/port.ts", on: "export function withoutPort", text: "Why the test of getPort?" },
    { path: "src/utils.ts", on: "return withoutDefaultPort(", text: "Does this change the result for ws?" },
  ],
  files: [
    {
      path: "src/parse.ts",
      change: "In parseHost, take an IPv6 address in square brackets as the hostname, with its brackets.",
      needs: [],
      mustSee: [parseHost],
      edits: [
        { old_text: "input.match(/([^/:]*):?(\\d+)?/)", new_text: "input.match(HOST_REGEX)" },
        before("const protocolRelative =", "const HOST_REGEX = /(\\[[^\\]]*]|[^/:]*):?(\\d+)?/;\n"),
      ],
    },
    {
      path: "src/port.ts",
      change:
        "Export getPort(input), withPort(input, port), withoutPort(input) and withoutDefaultPort(input), built on " +
        "parseURL, parseHost and stringifyParsedURL from ./parse. A port is a string, and a URL without a host is " +
        "returned as it is. The defaults are 80 for http and ws, and 443 for https and wss.",
      needs: [],
      read: ["src/parse.ts"],
      mustSee: ["parseURL", "parseHost", "stringifyParsedURL"].map((name) => inFile("src/parse.ts", name)),
      content: `import { parseHost, parseURL, stringifyParsedURL } from "./parse";

const DEFAULT_PORTS: Record<string, string> = {
  "http:": "80",
  "https:": "443",
  "ws:": "80",
  "wss:": "443",
};

/**
 * Gives the port that the URL names, if any.
 *
 * @group port_utils
 */
export function getPort(input: string): string | undefined {
  return parseHost(parseURL(input).host).port;
}

/**
 * Adds or replaces the port. A URL without a host stays as it is.
 *
 * @group port_utils
 */
export function withPort(input: string, port: string | number): string {
  const parsed = parseURL(input);
  if (!parsed.host) {
    return input;
  }
  const { hostname } = parseHost(parsed.host);
  parsed.host = port === "" ? hostname : \`\${hostname}:\${port}\`;
  return stringifyParsedURL(parsed);
}

/**
 * Removes the port.
 *
 * @group port_utils
 */
export function withoutPort(input: string): string {
  return getPort(input) ? withPort(input, "") : input;
}

/**
 * Removes the port if it is the default for the protocol.
 *
 * @group port_utils
 */
export function withoutDefaultPort(input: string): string {
  const protocolName = parseURL(input).protocol ?? "";
${slip.old_text}}
`,
    },
    {
      path: "src/index.ts",
      change: "Export everything from ./port.",
      needs: [],
      edits: [before('export * from "./query";', 'export * from "./port";\n')],
    },
    {
      path: "src/utils.ts",
      change: "In normalizeURL, pass the result through withoutDefaultPort, imported from ./port.",
      needs: ["src/port.ts"],
      mustSee: [normalizeURL, helpers],
      edits: [
        { old_text: 'from "./parse";\n', new_text: 'from "./parse";\nimport { withoutDefaultPort } from "./port";\n' },
        {
          old_text: "parseQuery(parsed.search));\n  return stringifyParsedURL(parsed);",
          new_text: "parseQuery(parsed.search));\n  return withoutDefaultPort(stringifyParsedURL(parsed));",
        },
      ],
    },
    {
      path: "test/parse.test.ts",
      change: 'Test that parseHost("[::1]:3000") gives the hostname "[::1]" and the port "3000".',
      needs: [],
      edits: [
        {
          old_text: 'describe("parseHost", () => {\n',
          new_text: `describe("parseHost", () => {
  test("an IPv6 address", () => {
    expect(parseHost("[::1]:3000")).toEqual({
      hostname: "[::1]",
      port: "3000",
    });
  });

`,
        },
      ],
    },
    {
      path: "test/port.test.ts",
      change: "Test the four helpers, also with an IPv6 host and with no host, and that normalizeURL drops port 443.",
      needs: ["src/port.ts"],
      // Any test of the project will do as a sample.
      mustSee: [helpers, { path: "test/normalize.test.ts", text: 'from "vitest"' }],
      content: `import { describe, expect, test } from "vitest";
import * as ufo from "../src";

describe("ports", () => {
  test("getPort", () => {
    expect(ufo.getPort("http://[::1]:3000/a")).toBe("3000");
    expect(ufo.getPort("/a")).toBeUndefined();
  });

  test("withPort", () => {
    expect(ufo.withPort("http://[::1]/a", 81)).toBe("http://[::1]:81/a");
    expect(ufo.withPort("/a", 81)).toBe("/a");
  });

  test("withoutPort", () => {
    expect(ufo.withoutPort("//a.example:81/a")).toBe("//a.example/a");
  });

  test("default ports", () => {
    expect(ufo.withoutDefaultPort("ws://a:443")).toBe("ws://a:443");
    expect(ufo.normalizeURL("https://a:443/b")).toBe("https://a/b");
  });
});
`,
    },
    {
      path: "README.md",
      change: "Before the License section, add a section Port Utils that describes the four helpers.",
      needs: ["src/port.ts"],
      mustSee: [helpers],
      edits: [
        before(
          "## License",
          `## Port Utils

### \`getPort(input)\`

Gives the port that the URL names, if any.

### \`withPort(input, port)\`

Adds or replaces the port. A URL without a host stays as it is.

### \`withoutPort(input)\`

Removes the port.

### \`withoutDefaultPort(input)\`

Removes the port if it is the default for the protocol.

`,
        ),
      ],
    },
  ],
};
