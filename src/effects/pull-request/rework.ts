// Publishes a rework or a restack to a pull request that is already open.
import { exceptionsNotice, proofTable } from '../../gate/proof-table.ts';
import { failed } from '../../model/failure.ts';
import { maxReworks } from '../../model/run.ts';
import type { Rework } from '../../model/state.ts';
import { repliesAnswer } from '../../playbooks/roles/replies.ts';
import { blocks, bullets, code, inline, prose } from '../../support/markdown.ts';
import { shortId } from '../../support/text.ts';
import type { EffectContext, EffectOutcome } from '../context.ts';
import { answerFile, passingProof } from '../stored-artifacts.ts';
import { requirePulls } from '../ticket/subjects.ts';
import { readFeedback, describeSource } from './feedback.ts';
import { composeText, storeText, updateText } from './text.ts';

/** Pushes unless the branch has moved since the run began. It force-pushes only after a rebase. */
export async function pushRework(
  { services, scope }: EffectContext,
  { kind, pull, branch, head, isRebased }: Rework,
  commit: string,
): Promise<EffectOutcome> {
  const { repository } = services;
  const pulls = await requirePulls(services);
  const now = failed(pulls) ? pulls : await pulls.get(pull.number);
  if (failed(now)) return now;
  if (now.state !== 'open')
    return { type: 'overtaken', reason: `The pull request was ${now.state} meanwhile.` };
  const remoteHead = await repository.fetchBranch(branch);
  if (failed(remoteHead)) return remoteHead;
  if (remoteHead !== head && remoteHead !== commit)
    return {
      type: 'overtaken',
      reason: `Someone else changed ${branch} meanwhile, and tflo never overwrites other people's commits.`,
    };
  const problem = await repository.push(
    commit,
    branch,
    scope,
    kind === 'restack' || isRebased ? { expected: head } : {},
  );
  return problem ?? { type: 'pushed', remote: repository.remote?.name };
}

/** Updates the description, replies to each point of feedback, and comments with the new proof. */
export async function reportRework(context: EffectContext, rework: Rework): Promise<EffectOutcome> {
  const { services, state, artifacts } = context;
  const { marker, base } = state.work;
  const { number } = rework.pull;
  const [forge, pulls, proof] = await Promise.all([
    services.forge(),
    requirePulls(services),
    passingProof(state, artifacts),
  ]);
  if (failed(forge)) return forge;
  if (failed(pulls)) return pulls;
  if (!proof) return { type: 'proof-voided' };
  const retargetFailure = rework.kind === 'restack' ? await pulls.retarget(number, base) : undefined;
  if (retargetFailure) return retargetFailure;
  const description = await composeText(context, forge, proof);
  if (failed(description)) return description;
  const updateFailure = await updateText(context, pulls, number, description);
  if (updateFailure) return updateFailure;
  await storeText(context, description);

  const now = `Commit ${code(shortId(proof.commit))}`;
  const replies = await readReplies(context);
  const others: string[] = [];
  for (const [index, point] of (await readFeedback(state, artifacts)).entries()) {
    const reply = replies.get(index + 1) ?? 'The rework included this point, but gave no reply to it.';
    const text = blocks(`**tflo:** ${prose(reply)}`, `${now} passed the gate.`);
    const problem =
      point.thread && (await pulls.reply(number, point.thread, `reply-${marker}-${index + 1}`, text));
    if (problem) return problem;
    if (!point.thread) others.push(`${inline(describeSource(point))}: ${inline(reply)}`);
  }
  const text = blocks(
    rework.kind === 'restack'
      ? `**tflo:** restacked on ${code(base)}, and proven again.`
      : `**tflo:** rework ${rework.count} of ${maxReworks}.${proof.commit === rework.head ? ' It changed nothing.' : ''}`,
    bullets(others),
    exceptionsNotice(proof),
    proofTable(proof, forge),
  );
  const problem = await pulls.comment(number, `round-${marker}`, text);
  return problem ?? { type: 'opened', pullRequest: rework.pull, warnings: [] };
}

/** If a person made the change, the stored answer is from an earlier run and replies to other points. */
async function readReplies({ state, artifacts }: EffectContext): Promise<Map<number, string>> {
  const { retryFrom } = state.work.playbook;
  const answer =
    state.steps[retryFrom]?.status === 'done' && (await artifacts.readJson(answerFile(retryFrom)));
  const { replies = [] } = repliesAnswer.safeParse(answer).data ?? {};
  return new Map(replies.map(({ number, text }) => [number, text]));
}
