/** How much of the project a step is sent, in characters unless it says otherwise. The window may allow less. */
export interface Budget {
  /** A WRITE's own file, or a changed one in a review. A longer file is shown in part. */
  file: number;
  /** What is shown of such a longer file, to a model that can read the rest. */
  excerpt: number;
  /** The start of a test file, which the writer of a new one is shown. */
  sampleTest: number;
  attachment: number;
  checkOutput: number;
  showsPassedOutput: boolean;
  /** The files that the request names or a search finds: all of them, a named one, the best match, and each other. */
  likelyFiles: { all: number; named: number; best: number; other: number };
  /** A match that defines a name from the request gets as much room as the best one. */
  showsDefinitions: boolean;
  /** The test file of the first of those. */
  testFile: number;
  /** Lines of other files that use the request's names. */
  uses: number;
  /** If nothing matches, a project's source is shown whole when it is no longer than this. */
  wholeProject: number;
  /** How many files a search may add. */
  searchHits: number;
  mapRows: number;
}

export const LARGE_BUDGET: Budget = {
  file: Infinity,
  excerpt: 12_000,
  sampleTest: 2500,
  attachment: Infinity,
  checkOutput: Infinity,
  showsPassedOutput: true,
  likelyFiles: { all: 48_000, named: 24_000, best: 10_000, other: 2500 },
  showsDefinitions: true,
  testFile: 5000,
  uses: 0,
  wholeProject: 0,
  searchHits: 5,
  mapRows: 100,
};

/** A small local model may read only ten tokens a second, and more text misleads it. */
export const SMALL_BUDGET: Budget = {
  file: 20_000,
  excerpt: 12_000,
  sampleTest: 0,
  attachment: 12_000,
  checkOutput: 2000,
  showsPassedOutput: false,
  likelyFiles: { all: 16_000, named: 12_000, best: 12_000, other: 1200 },
  showsDefinitions: false,
  testFile: 0,
  uses: 800,
  wholeProject: 2000,
  searchHits: 3,
  mapRows: 40,
};
