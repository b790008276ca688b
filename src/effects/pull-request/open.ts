import { failed } from '../../model/failure.ts';
import type { EffectHandler } from '../context.ts';
import { lastProof, passingProof } from '../stored-artifacts.ts';
import { writeSummary } from '../summaries.ts';
import { composeText, pullRequestFile, storedText, storeText, updateText } from './text.ts';
import { checkForNews } from './unread-comments.ts';
import { reportRound } from './update.ts';

export const openPullRequest: EffectHandler<'open-pull-request'> = async (context) => {
  const { services, state, artifacts } = context;
  if (state.work.rework) return reportRound(context, state.work.rework);
  const { work, isUnproven } = state;
  const { pullRequest } = services.settings;
  const forge = await services.forge();
  if (failed(forge)) return forge;
  const proof = await (isUnproven ? lastProof : passingProof)(state, artifacts);
  if (!isUnproven && !proof) return { type: 'proof-voided' };
  const text = await composeText(context, forge, proof);
  if (failed(text)) return text;

  // An earlier try may have opened it, perhaps for an older commit.
  const open = (await storedText(context)) && (await forge.findPullRequest(work.branch));
  if (failed(open)) return open;
  // If not, the card is read once more, since a pre-push hook or an outage may have taken hours.
  const obstacle =
    forge.pulls && open?.number !== undefined
      ? await updateText(context, forge.pulls, open.number, text)
      : await checkForNews(context);
  if (obstacle) return obstacle;
  await storeText(context, text);
  await writeSummary({ state, artifacts, files: text.files, proof });

  // The branch that it is stacked on may have gone with its merge. The conductor restacks it either way.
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
