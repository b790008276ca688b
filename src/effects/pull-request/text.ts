// Composes, stores and updates a pull request's title and description.
import { failed, type Result } from '../../model/failure.ts';
import type { Forge } from '../../model/ports/forge.ts';
import type { Pulls } from '../../model/ports/pulls.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import type { Proof } from '../../model/proof.ts';
import { withoutCredentials } from '../../support/credentials/scan.ts';
import { newBaseFile } from '../base/trial-merge.ts';
import type { EffectContext } from '../context.ts';
import { readChangeDescription, allAssumptions, findChangeBase } from '../stored-artifacts.ts';
import { pullRequestBody } from './body.ts';
import { withoutNotice } from './outdated-proof.ts';
import { readTemplate } from './template.ts';
import { titleFor } from './titles.ts';

export const pullRequestFile = 'pull-request.md';

interface PullRequestText {
  title: string;
  body: string;
}

export async function composeText(
  { services, state, artifacts }: EffectContext,
  forge: Forge,
  proof: Proof | undefined,
): Promise<Result<PullRequestText & { files: ChangedFile[] }>> {
  const { repository, settings } = services;
  const { work, isUnproven, commit = work.baseCommit } = state;
  const files = await repository.changedFiles(await findChangeBase(state, artifacts, repository), commit);
  if (failed(files)) return files;
  const template = await readTemplate(repository, work.baseCommit);
  if (failed(template)) return template;
  const account = await readChangeDescription(state, artifacts);
  const assumptions = await allAssumptions(state, artifacts);
  const newBase = await artifacts.read(newBaseFile);
  return {
    title: withoutCredentials(
      `${isUnproven ? '[UNPROVEN] ' : ''}${titleFor(settings.titles.pullRequest, work, account?.summary)}`,
    ),
    body: withoutCredentials(
      pullRequestBody({ state, account, files, proof, assumptions, links: forge, template, newBase }),
    ),
    files,
  };
}

export function storeText({ artifacts }: EffectContext, { title, body }: PullRequestText): Promise<void> {
  return artifacts.write(pullRequestFile, `# ${title.replace(/[<[]/g, '\\$&')}\n\n${body}`);
}

export async function storedText({ artifacts }: EffectContext): Promise<PullRequestText | undefined> {
  const [, title, body = ''] =
    /^# (.*)\r?\n([^]*)$/.exec((await artifacts.read(pullRequestFile)) ?? '') ?? [];
  return title === undefined ? undefined : { title: title.replace(/\\([<[])/g, '$1'), body: body.trim() };
}

/** Call this before `storeText`. The stored text is how tflo tells its own words from people's edits. */
export async function updateText(
  context: EffectContext,
  pulls: Pulls,
  number: number,
  fresh: PullRequestText,
): Promise<Result> {
  const written = await storedText(context);
  const { keepPeoplesEdits } = await import('./edits.ts');
  return pulls.edit(number, ({ title, body }) => ({
    // A title that a person has reworded stays, and so does anything that they added around tflo's title.
    title:
      written && !(fresh.title.includes(written.title) && title.includes(fresh.title))
        ? title.replace(written.title, () => fresh.title)
        : title,
    body: keepPeoplesEdits({ written: written?.body, current: withoutNotice(body), fresh: fresh.body }),
  }));
}
