import { pathToFileURL } from 'node:url';
import type { Forge } from '../model/ports/forge.ts';

/** With no forge, the pull request is the file that holds its body. */
export function createNoForge(): Forge {
  return {
    check: () => Promise.resolve({ summary: 'No forge: each pull request is a Markdown file' }),
    openPullRequest: ({ file, draft }) =>
      Promise.resolve({ pullRequest: { url: pathToFileURL(file).href, draft }, warnings: [] }),
    findPullRequest: () => Promise.resolve(undefined),
    fileUrl: () => undefined,
    commitUrl: () => undefined,
  };
}
