const { connect } = require("node:net");
const { createInterface } = require("node:readline");
const { runInThisContext } = require("node:vm");
const vscode = require("vscode");

exports.activate = () => {
  const socket = connect(process.env.TASK_CONTRACT_PROBE).on("error", () => {});
  const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
  createInterface({ input: socket }).on("line", async (line) => {
    const { id, source, args } = JSON.parse(line);
    try {
      send({ id, value: await runInThisContext(`(${source})`)(vscode, ...args) });
    } catch (error) {
      send({ id, error: error?.stack ?? String(error) });
    }
  });
};
