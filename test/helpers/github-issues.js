// Connects tflo's GitHub Issues tracker to the GitHub double.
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

/**
 * Call this in `describe`. It returns a function that starts a GitHub double, which is closed after the test.
 * Closing checks the requests that it received.
 */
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
