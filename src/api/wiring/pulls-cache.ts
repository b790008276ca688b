// Stores GitHub's cached responses about pull requests, but not issues' text or permissions, beside the ledger.
// A CI runner starts with no local cache, and this lets an idle pass there use no API quota.
import path from 'node:path';
import { cacheFor } from '../../integrations/github/api/cache.ts';
import { failed } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { readIfExists, writeAtomically } from '../../support/files.ts';

const maxLength = 1_500_000;
const pullRequestPaths =
  /^(\/pulls(\/\d+(\/reviews)?)?|\/issues\/\d+\/events|\/commits\/.+|\/activity|\/actions\/runs)?[? ]/;

export async function withCarriedCache<T>(
  { layout }: Project,
  services: Services,
  work: () => Promise<T>,
): Promise<T> {
  const file = path.join(layout.conductor, 'pulls-cache.json');
  const cache = cacheFor(layout.gitHubCache);
  const savedText = await readIfExists(file);
  cache.adopt(savedText ?? '');
  const result = await work();
  const forge = await services.forge();
  if (failed(forge) || forge.repo === undefined) return result;
  const repoPath = `/repos/${forge.repo.toLowerCase()}`;
  const text = cache.extract(maxLength, (key, json) => {
    const [, subPath] = key.toLowerCase().split(repoPath);
    // A pending review is its author's private draft, and must not be shared.
    return subPath !== undefined && pullRequestPaths.test(subPath) && !json.includes('"PENDING"');
  });
  if (text !== savedText) await writeAtomically(file, text, { durable: false });
  return result;
}
