const MB = 1024 * 1024;

/** Every stated limit. `docs/guarantees.md` lists them for users. */
export const limits = {
  fileBytes: 20 * MB,
  largeFileBytes: 1 * MB,
  filesPerContract: 200,
  envelopeBytes: 1 * MB,
  replyBytes: 2 * MB,
  /** A reply with its calls, as it streams. Some providers send the arguments three times over. */
  streamBytes: 8 * MB,
  contractBytes: MB / 2,
  /** A correction, a reason, a note, a command or a commit message. */
  typedBytes: MB / 8,
  /** Each edit is looked for in the whole file. This allows 200 edits in the largest file, and 4,000 in 1 MB. */
  searchedCharacters: 4000 * MB,
  attachments: 50,
  /** For all pictures of one message together. Past 5 MB of base64 the SDK puts a note in a picture's place. */
  pictureBytes: 3.5 * MB,
  searchMs: 10_000,
  toolResultCharacters: 200_000,
  runnerMs: 30_000,
  rehearsedCheckMs: 10 * 60_000,
  triedCommandCharacters: 8000,
  triedCommandMs: 3 * 60_000,
  /** What one command may write in a rehearsal. It never gets more than half of the free space. */
  rehearsalBytes: 8192 * MB,
  /** How many processes and threads one command may add in a rehearsal. */
  rehearsalThreads: 4000,
  /** How many files and folders a rehearsed project may have, dependencies included. */
  rehearsalFiles: 1_000_000,
  /** The kept copies of all projects together. One never takes more than half of the free space. */
  copyBytes: 20 * 1024 * MB,
  /** A copy that has not been used for this long is removed. */
  copyDays: 30,
} as const;
