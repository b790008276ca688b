// Opens a ticket's pull request, or updates the open one after a rework or a restack.
import { exceptionsNotice, proofDetails, proofSummary } from '../../gate/proof-table.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Forge, PullRequest } from '../../model/ports/forge.ts';
import type { PullText, Pulls } from '../../model/ports/pulls.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import type { Proof } from '../../model/proof.ts';
import { deliveredBranchOf, maxReworks } from '../../model/run.ts';
import type { Rework, State } from '../../model/state.ts';
import { clarifier } from '../../playbooks/roles/clarifier.ts';
import { withoutCredentials } from '../../support/credentials/scan.ts';
import { blocks, bullets, code, inline, prose } from '../../support/markdown.ts';
import { shortId } from '../../support/text.ts';
import { newBaseFile } from '../base/follow-base.ts';
import { writeSummary } from '../conclude.ts';
import type { EffectHandler, EffectContext, EffectOutcome } from '../context.ts';
import {
  lastProof,
  passingProof,
  readChangeDescription,
  readRoleAnswer,
  allAssumptions,
  findChangeBase,
} from '../stored-artifacts.ts';
import { requirePulls } from '../ticket/subjects.ts';
import { describeResolution, folded, pullRequestBody } from './body.ts';
import { describeConflictingPulls } from './conflicting-pulls.ts';
import { keepPeoplesEdits } from './edits.ts';
import { checkForNewComments, describeSource } from './feedback.ts';
import { withoutUnprovenWarning } from './outdated-proof.ts';
import { readReplies, writeReplies } from './replies.ts';
import { describeScreenshots } from './screenshots.ts';
import { readTemplate } from './template.ts';
import { titleFor } from './titles.ts';

const pullRequestFile = 'pull-request.md';

export const openPullRequest: EffectHandler<'open-pull-request'> = async (context) => {
  const { services, state, artifacts } = context;
  const { work, isUnproven } = state;
  if (work.rework?.pull) return reportRework(context, work.rework, work.rework.pull);
  const branch = deliveredBranchOf(work);
  const { pullRequest } = services.settings;
  const forge = await services.forge();
  if (failed(forge)) return forge;
  const proof = await (isUnproven ? lastProof : passingProof)(state, artifacts);
  if (!isUnproven && !proof) return { type: 'proof-voided' };
  const text = await composeText(context, forge, proof);
  if (failed(text)) return text;

  // An earlier run of this effect may have opened it already, perhaps for an older commit.
  const existing = (await readStoredText(context)) && (await forge.findPullRequest(branch));
  if (failed(existing)) return existing;
  // Before opening, read the ticket once more, because a pre-push hook or an outage may have taken hours.
  const obstacle =
    forge.pulls && existing?.number !== undefined
      ? await updateText(context, forge.pulls, existing.number, text)
      : await checkForNewComments(context);
  if (obstacle) return obstacle;
  await storeText(context, text);
  await writeSummary({ state, artifacts, files: text.files, proof });
  await writeReplies(context);

  // A stacked ticket's base may have been deleted after its merge. The conductor restacks the ticket later.
  const parentPull = work.stackedOn && (await forge.pulls?.get(work.stackedOn.pull));
  if (failed(parentPull)) return parentPull;
  const opened = await forge.openPullRequest({
    ...pullRequest,
    branch,
    base: work.stackedOn && parentPull?.state !== 'open' ? work.stackedOn.trunk : work.base,
    title: text.title,
    body: text.body,
    file: artifacts.pathOf(pullRequestFile),
    draft: isUnproven || pullRequest.draft,
  });
  return failed(opened) ? opened : { type: 'opened', ...opened };
};

/** Updates the description, replies to each point of feedback, and comments with the new proof. */
async function reportRework(
  context: EffectContext,
  rework: Rework,
  pull: Required<PullRequest>,
): Promise<EffectOutcome> {
  const { services, state, artifacts } = context;
  const { work, isAnswerOnly } = state;
  const { number } = pull;
  const [forge, pulls, proof] = await Promise.all([
    services.forge(),
    requirePulls(services),
    passingProof(state, artifacts),
  ]);
  if (failed(forge)) return forge;
  if (failed(pulls)) return pulls;
  if (!proof) return { type: 'proof-voided' };
  const retargetFailure = rework.kind === 'restack' ? await pulls.retarget(number, work.base) : undefined;
  if (retargetFailure) return retargetFailure;
  if (!isAnswerOnly) {
    const description = await composeText(context, forge, proof);
    if (failed(description)) return description;
    const updateFailure = await updateText(context, pulls, number, description);
    if (updateFailure) return updateFailure;
    await storeText(context, description);
  }

  await writeReplies(context);
  const unthreadedReplies: string[] = [];
  const verdict = !isAnswerOnly && `Commit ${code(shortId(proof.commit))} passed the gate.`;
  for (const [index, { point, reply }] of (await readReplies(context)).entries()) {
    const text = blocks(`**tflo:** ${prose(reply)}`, verdict);
    const problem =
      point.thread && (await pulls.reply(number, point.thread, `reply-${work.marker}-${index + 1}`, text));
    if (problem) return problem;
    if (!point.thread) unthreadedReplies.push(`${inline(describeSource(point))}: ${inline(reply)}`);
  }
  const text = blocks(
    `**tflo:** ${describeRound(state, rework)}`,
    bullets(unthreadedReplies),
    !isAnswerOnly &&
      blocks(
        describeResolution(state),
        exceptionsNotice(proof),
        proofSummary(proof, forge),
        folded(proofDetails(proof, forge)),
      ),
  );
  const hasNews = !isAnswerOnly || unthreadedReplies.length > 0;
  const problem = hasNews ? await pulls.comment(number, `round-${work.marker}`, text) : undefined;
  return problem ?? { type: 'opened', pullRequest: pull, warnings: [] };
}

function describeRound(
  { work, commit, isAnswerOnly }: State,
  { kind, count, head, isUncounted }: Rework,
): string {
  if (isAnswerOnly) return 'answered, with no change to the code.';
  if (kind === 'restack') return `restacked on ${code(work.base)}, and proven again.`;
  if (kind === 'conflict') return `merged ${code(work.base)} in, and proven again.`;
  return `${isUncounted ? 'a follow-up' : `rework ${count} of ${maxReworks}`}.${commit === head ? ' It changed nothing.' : ''}`;
}

async function composeText(
  context: EffectContext,
  forge: Forge,
  proof: Proof | undefined,
): Promise<Result<PullText & { files: ChangedFile[] }>> {
  const { services, state, artifacts } = context;
  const { repository, settings } = services;
  const { work, isUnproven, commit = work.baseCommit } = state;
  const files = await repository.changedFiles(await findChangeBase(state, artifacts, repository), commit);
  if (failed(files)) return files;
  const template = await readTemplate(repository, work.baseCommit);
  if (failed(template)) return template;
  const changeDescription = await readChangeDescription(state, artifacts);
  const assumptions = await allAssumptions(state, artifacts);
  const overlaps = await describeConflictingPulls(context, forge.pulls, files);
  if (failed(overlaps)) return overlaps;
  const screenshots = proof && (await describeScreenshots(context, forge, proof));
  if (failed(screenshots)) return screenshots;
  const objective = (await readRoleAnswer(clarifier, state, artifacts))?.objective;
  const newBase = await artifacts.read(newBaseFile);
  const title = titleFor(settings.titles.pullRequest, work, changeDescription?.summary);
  const change = {
    state,
    title,
    objective,
    changeDescription,
    files,
    proof,
    assumptions,
    newBase,
    overlaps,
    screenshots,
  };
  const body = withoutCredentials(pullRequestBody({ ...change, links: forge, template }));
  return { title: withoutCredentials(isUnproven ? `[UNPROVEN] ${title}` : title), body, files };
}

function storeText({ artifacts }: EffectContext, { title, body }: PullText): Promise<void> {
  return artifacts.write(pullRequestFile, `# ${title.replace(/[<[]/g, '\\$&')}\n\n${body}`);
}

async function readStoredText({ artifacts }: EffectContext): Promise<PullText | undefined> {
  const [, title, body = ''] =
    /^# (.*)\r?\n([^]*)$/.exec((await artifacts.read(pullRequestFile)) ?? '') ?? [];
  return title === undefined ? undefined : { title: title.replace(/\\([<[])/g, '$1'), body: body.trim() };
}

/** Call this before `storeText`. The stored text is how tflo tells its own words from people's edits. */
async function updateText(
  context: EffectContext,
  pulls: Pulls,
  number: number,
  fresh: PullText,
): Promise<Result> {
  const written = await readStoredText(context);
  return pulls.edit(number, ({ title, body }) => ({
    // A title that a person has reworded stays, and so does anything that they added around tflo's title.
    title:
      written && !(fresh.title.includes(written.title) && title.includes(fresh.title))
        ? title.replace(written.title, () => fresh.title)
        : title,
    body: keepPeoplesEdits({
      written: written?.body,
      current: withoutUnprovenWarning(body),
      fresh: fresh.body,
    }),
  }));
}
