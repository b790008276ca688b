import { createGitHubTracker } from '../../src/integrations/github/issues/tracker.ts';
import { startGitHub } from '../doubles/github.js';
import { makeRepository } from './scratch.js';

export const trackerOn = (github, options) =>
  createGitHubTracker({
    repo: github.repo,
    token: github.token,
    apiUrl: github.url,
    retryDelayMs: 1,
    lists: {},
    ...options,
  });

/** Call in `describe`. Gives a function that starts a GitHub, which is closed and checked after the test. */
export function useGitHub() {
  let bare;
  const started = [];
  before(() => ({ bare } = makeRepository()));
  afterEach(() => Promise.all(started.splice(0).map((github) => github.close())));
  return async (options) => {
    const github = await startGitHub({ bare, ...options });
    started.push(github);
    return { github, tracker: trackerOn(github) };
  };
}
