const release = (name, version, hash, into) => ({ registry: "npm", name, version, checksum: `sha256:${hash}`, into });

const withTape = { scripts: { test: "tape test/*.js" }, devDependencies: { tape: "5.9.0" } };
const tapeFailure = /^not ok \d+|^# fail +\d+/m;

const addLeftPad = {
  path: "package.json",
  from: '"devDependencies": {',
  to: '"devDependencies": {\n    "left-pad": "1.3.0",',
  check: `node -e "require('left-pad')"`,
};

export const nodeProjects = [
  {
    name: "npm",
    kind: "npm workspaces",
    releases: [
      release(
        "brace-expansion",
        "1.1.0",
        "890048b7d1332de9d510195b1ff8380bb2c2e22d7a6256cbd284656a1bebd082",
        "packages/brace-expansion",
      ),
      release(
        "balanced-match",
        "0.2.0",
        "bf044bd1fb0a21aea1591bd0c9b6750d5d20c197c4043b4265d4315f3689cb8b",
        "packages/balanced-match",
      ),
    ],
    adapted: "A package and its dependency become two workspaces. The draft is in the dependency.",
    manifests: {
      "package.json": { private: true, workspaces: ["packages/*"], devDependencies: withTape.devDependencies },
      "packages/brace-expansion/package.json": { ...withTape, devDependencies: {} },
      "packages/balanced-match/package.json": { ...withTape, devDependencies: {} },
    },
    ignored: ["node_modules/"],
    setUp: ["npm install"],
    check: "npm test -w brace-expansion",
    bug: {
      path: "packages/balanced-match/index.js",
      from: "m.pre = str.substr(0, m.start);",
      to: "m.pre = str.substr(1, m.start - 1);",
      prints: tapeFailure,
    },
    install: { ...addLeftPad, command: "npm install", lock: "package-lock.json", restore: "npm ci" },
  },
  {
    name: "pnpm",
    kind: "pnpm 12",
    releases: [release("shell-quote", "1.8.2", "636555ce1352c29d5e0a8c47a0f0143cdfd0eab9a35e5d12ab2913a879341e0c")],
    adapted: "It is installed with pnpm, without its linters and coverage tools.",
    manifests: { "package.json": withTape },
    ignored: ["node_modules/"],
    tools: ["pnpm"],
    setUp: ["pnpm install"],
    check: "pnpm test",
    bug: { path: "quote.js", from: "if (s === '') {", to: "if (s === null) {", prints: tapeFailure },
    install: {
      ...addLeftPad,
      // Where CI is set, pnpm would otherwise refuse to change the lock file.
      command: "pnpm install --no-frozen-lockfile",
      lock: "pnpm-lock.yaml",
      restore: "pnpm install --frozen-lockfile",
    },
  },
  {
    name: "yarn",
    kind: "Yarn 4",
    releases: [release("minimist", "1.2.8", "350a76c115b393c19d24654834261e5dc9f0e8cc5e08f3937fa80140f3e4ce83")],
    adapted: "It is installed with Yarn's default linker and global cache, without its linters and coverage tools.",
    manifests: { "package.json": withTape },
    files: { "yarn.lock": "" },
    ignored: [".yarn/", ".pnp.*"],
    tools: ["yarn"],
    setUp: ['YARN_NPM_REGISTRY_SERVER="$(npm config get registry)" yarn install --no-immutable'],
    outside: { command: "yarn info --recursive --cache --json", paths: /(?<="Path":")[^"]+/g },
    check: "yarn test",
    bug: { path: "index.js", from: "/^0x[0-9a-f]+$/i", to: "/^0x[0-9]+$/i", prints: tapeFailure },
  },
  {
    name: "vitest",
    kind: "Vitest with a setup package",
    releases: [release("zod", "4.1.12", "2ef9d7a7d822b059c9bd21f87caa4fdc48220d437353678984df942fb67b43fa")],
    adapted: "The release has no Vitest configuration. It gets one that names a package in `setupFiles`.",
    manifests: {
      "package.json": {
        scripts: { test: "vitest run src/v3/tests/number.test.ts" },
        devDependencies: { "@testing-library/jest-dom": "6.9.1", vitest: "3.2.4" },
      },
    },
    files: {
      "vitest.config.js": `export default {
  resolve: { alias: { "zod/v3": "/src/v3/index.ts" } },
  test: { setupFiles: ["@testing-library/jest-dom/vitest"] },
};
`,
    },
    ignored: ["node_modules/"],
    setUp: ["npm install"],
    check: "npm test",
    bug: {
      path: "src/v3/helpers/util.ts",
      from: "=> Number.isInteger(val)",
      to: "=> Number.isFinite(val)",
      prints: /AssertionError/,
    },
  },
];
