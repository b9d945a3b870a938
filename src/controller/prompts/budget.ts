/** How much of the project a step is sent, in characters unless it says otherwise. The window may allow less. */
export interface Budget {
  /** A WRITE's own file, or a changed one in a review. A longer file is shown in part. */
  file: number;
  attachment: number;
  checkOutput: number;
  showsPassedOutput: boolean;
  /** The files that the request names or a search finds: all of them, each main one, and each of the others. */
  likelyFiles: { all: number; main: number; other: number };
  /** How many files a search may add. */
  searchHits: number;
  mapRows: number;
}

export const LARGE_BUDGET: Budget = {
  file: Infinity,
  attachment: Infinity,
  checkOutput: Infinity,
  showsPassedOutput: true,
  likelyFiles: { all: 48_000, main: 24_000, other: 8000 },
  searchHits: 6,
  mapRows: 200,
};

/** A small local model may read only ten tokens a second, and more text misleads it. */
export const SMALL_BUDGET: Budget = {
  file: 20_000,
  attachment: 12_000,
  checkOutput: 2000,
  showsPassedOutput: false,
  likelyFiles: { all: 16_000, main: 12_000, other: 1200 },
  searchHits: 3,
  mapRows: 40,
};
