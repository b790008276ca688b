// What tflo and its screenshot program, camera.ts, pass to each other through files in a temporary folder.

export const widths = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };
export type Width = keyof typeof widths;

/** The contents of `jobFile`. */
export interface Job {
  /** The preview's command, which still holds `{port}`. */
  run: string;
  pages: string[];
  browser: string;
  /** Chrome's own sandbox cannot start as root, or inside tflo's. */
  hasOwnSandbox: boolean;
  startMs: number;
  pageMs: number;
}

export const jobFile = 'job.json';

/** For each page and width, the program writes a `.png` and the page's `.txt`, or else a `.problem`. */
export const stemOf = (index: number, width: Width) => `${index + 1}-${width}`;
