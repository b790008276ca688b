import { failed, hasTag, isTransient, type Result } from '../../../model/failure.ts';
import type { PullRequest, PullRequestSpec } from '../../../model/ports/forge.ts';
import type { Pulls } from '../../../model/ports/pulls.ts';
import { clip, oneLine } from '../../../support/text.ts';
import type { Repository } from '../api/repository.ts';
import { carryOut } from '../api/writes.ts';
import { textRules } from '../text-rules.ts';
import { getPull } from './list.ts';
import { addLabels, createPull, findPull, requestReview, type Pull } from './pulls.ts';

const { maxCommentLength: maxBodyLength, maxTitleLength } = textRules;
const cutNote = "\n\n(Cut here, to fit GitHub's limit.)";
const draftPrefix = '[Draft] ';

export async function openPullRequest(
  repository: Repository,
  spec: PullRequestSpec,
): Promise<Result<{ pullRequest: PullRequest; warnings: string[] }>> {
  const pull = (await findPull(repository, spec.branch)) ?? (await create(repository, spec));
  if (failed(pull)) return pull;
  const pullRequest = { url: pull.html_url, number: pull.number, draft: pull.draft };
  if (pull.state !== 'open') {
    const fate = pull.merged_at ? 'merged' : 'closed';
    return { pullRequest, warnings: [`Pull request #${pull.number} has already been ${fate}.`] };
  }
  const warnings = await applyExtras(repository, pull, spec);
  if (spec.draft && !pull.draft && pull.title.startsWith(draftPrefix)) {
    warnings.unshift(
      `${repository.name} cannot have draft pull requests, so this is an ordinary one whose title says it is a draft.`,
    );
  }
  return { pullRequest, warnings };
}

async function create(repository: Repository, spec: PullRequestSpec): Promise<Result<Pull>> {
  const send = (title: string, draft: boolean) =>
    createPull(repository, {
      head: spec.branch,
      base: spec.base,
      title: oneLine(title, maxTitleLength),
      body: fitBody(spec.body),
      draft,
    });
  const pull = await send(spec.title, spec.draft);
  // GitHub gives no way to ask beforehand.
  return hasTag(pull, 'no-drafts') ? send(draftPrefix + spec.title, false) : pull;
}

export function editPullRequest(
  repository: Repository,
  number: number,
  change: Parameters<Pulls['edit']>[1],
): Promise<Result> {
  // GitHub may store the text a little differently, so a write is never repeated for that reason alone.
  let isWritten = false;
  return carryOut(repository, number, `update the description of #${number}`, async () => {
    if (isWritten) return [];
    const pull = await getPull(repository, number);
    if (failed(pull)) return pull;
    const wanted = change(pull);
    if (wanted.title === pull.title && wanted.body === pull.body) return [];
    const fields = { title: oneLine(wanted.title, maxTitleLength), body: fitBody(wanted.body) };
    // tflo's own words were scanned when they were composed, and the rest is people's text.
    const request = { isEcho: true };
    return [
      async ({ rest }) => {
        const reply = await rest.pulls.update({ ...repository.at, pull_number: number, ...fields, request });
        isWritten = true;
        return reply;
      },
    ];
  });
}

/** Cuts the end off: a cut in the middle could take a fence away, and let quoted text mention people. */
function fitBody(body: string): string {
  return body.length <= maxBodyLength ? body : clip(body, maxBodyLength - cutNote.length) + cutNote;
}

/** Gives a warning for each that fails. Reviewers go one by one, as one bad name fails a whole request. */
async function applyExtras(repository: Repository, pull: Pull, spec: PullRequestSpec): Promise<string[]> {
  const extras = [
    () => addLabels(repository, pull, spec.labels),
    ...spec.reviewers.map((reviewer) => () => requestReview(repository, pull, reviewer)),
  ];
  const warnings: string[] = [];
  for (const [index, apply] of extras.entries()) {
    const result = await apply();
    if (!failed(result)) continue;
    warnings.push(result.cause);
    if (isTransient(result) && index < extras.length - 1) {
      return [...warnings, `These reviewers were not asked: ${spec.reviewers.slice(index).join(', ')}.`];
    }
  }
  return warnings;
}
