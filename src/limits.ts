const MB = 1024 * 1024;

/** Every stated limit. `docs/guarantees.md` lists them for users. */
export const limits = {
  fileBytes: 20 * MB,
  largeFileBytes: 1 * MB,
  filesPerContract: 200,
  envelopeBytes: 1 * MB,
  replyBytes: 2 * MB,
  toolResultCharacters: 200_000,
  runnerMs: 30_000,
} as const;
