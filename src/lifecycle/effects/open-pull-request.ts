import { failed } from '../../model/failure.ts';
import { redact } from '../../support/secrets.ts';
import { pullRequestBody } from '../pull-request-body.ts';
import { readTemplate } from '../pull-request-template.ts';
import { accountOf, allAssumptions, changeBase, lastProof, passingProof } from '../stored.ts';
import { writeSummary } from '../summaries.ts';
import { titleFor } from '../titles.ts';
import type { Performer } from '../world.ts';
import { reportRound } from './update-pull-request.ts';

export const openPullRequest: Performer<'open-pull-request'> = async (context) => {
  const { world, state, artifacts } = context;
  if (state.work.rework) return reportRound(context, state.work.rework);
  const { work, isUnproven, commit = work.baseCommit } = state;
  const { titles, pullRequest } = world.settings;
  const forge = await world.forge();
  if (failed(forge)) return forge;
  const proof = await (isUnproven ? lastProof : passingProof)(state, artifacts);
  if (!isUnproven && !proof) return { type: 'proof-voided' };
  const files = await world.repository.changedFiles(
    await changeBase(state, artifacts, world.repository),
    commit,
  );
  if (failed(files)) return files;

  const template = await readTemplate(world.repository, work.baseCommit);
  if (failed(template)) return template;

  const account = await accountOf(state, artifacts);
  const assumptions = await allAssumptions(state, artifacts);
  const title = `${isUnproven ? '[UNPROVEN] ' : ''}${titleFor(titles.pullRequest, work, account?.summary)}`;
  const body = redact(pullRequestBody({ state, account, files, proof, assumptions, links: forge, template }));
  await artifacts.write('pull-request.md', `# ${title.replace(/[<[]/g, '\\$&')}\n\n${body}`);
  await writeSummary({ state, artifacts, files, proof });

  // The branch that it is stacked on may have gone with its merge. The conductor restacks it either way.
  const parent = work.stackedOn && (await forge.pulls?.get(work.stackedOn.pull));
  if (failed(parent)) return parent;
  const opened = await forge.openPullRequest({
    ...pullRequest,
    branch: work.branch,
    base: work.stackedOn && parent?.state !== 'open' ? work.stackedOn.trunk : work.base,
    title: redact(title),
    body,
    file: artifacts.pathOf('pull-request.md'),
    draft: isUnproven || pullRequest.draft,
  });
  return failed(opened) ? opened : { type: 'opened', ...opened };
};
