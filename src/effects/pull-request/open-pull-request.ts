import { failed } from '../../model/failure.ts';
import { writeSummary } from '../conclude.ts';
import type { EffectHandler } from '../context.ts';
import { lastProof, passingProof } from '../stored-artifacts.ts';
import { reportRework } from './rework.ts';
import { composeText, pullRequestFile, storedText, storeText, updateText } from './text.ts';
import { checkForNewComments } from './unread-comments.ts';

/** Opens the pull request for the pushed commit, or updates the one that is already open. */
export const openPullRequest: EffectHandler<'open-pull-request'> = async (context) => {
  const { services, state, artifacts } = context;
  if (state.work.rework) return reportRework(context, state.work.rework);
  const { work, isUnproven } = state;
  const { pullRequest } = services.settings;
  const forge = await services.forge();
  if (failed(forge)) return forge;
  const proof = await (isUnproven ? lastProof : passingProof)(state, artifacts);
  if (!isUnproven && !proof) return { type: 'proof-voided' };
  const text = await composeText(context, forge, proof);
  if (failed(text)) return text;

  // An earlier run of this effect may have opened it already, perhaps for an older commit.
  const open = (await storedText(context)) && (await forge.findPullRequest(work.branch));
  if (failed(open)) return open;
  // Before opening, read the ticket once more, because a pre-push hook or an outage may have taken hours.
  const obstacle =
    forge.pulls && open?.number !== undefined
      ? await updateText(context, forge.pulls, open.number, text)
      : await checkForNewComments(context);
  if (obstacle) return obstacle;
  await storeText(context, text);
  await writeSummary({ state, artifacts, files: text.files, proof });

  // The base of a stacked ticket may have been deleted after its merge. The conductor restacks the ticket
  // later.
  const parent = work.stackedOn && (await forge.pulls?.get(work.stackedOn.pull));
  if (failed(parent)) return parent;
  const opened = await forge.openPullRequest({
    ...pullRequest,
    branch: work.branch,
    base: work.stackedOn && parent?.state !== 'open' ? work.stackedOn.trunk : work.base,
    title: text.title,
    body: text.body,
    file: artifacts.pathOf(pullRequestFile),
    draft: isUnproven || pullRequest.draft,
  });
  return failed(opened) ? opened : { type: 'opened', ...opened };
};
