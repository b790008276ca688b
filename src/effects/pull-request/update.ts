// Publishing for a round on a pull request that is already open.
import { exceptionsNotice, proofTable } from '../../gate/proof-table.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Rework } from '../../model/state.ts';
import { maxReworks } from '../../model/work.ts';
import { repliesAnswer } from '../../playbooks/roles/replies.ts';
import { blocks, bullets, code, inline, prose } from '../../support/markdown.ts';
import { shortId } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { answerFile, passingProof } from '../stored-artifacts.ts';
import { pullsOf } from '../ticket/subjects.ts';
import { readFeedback, sourceOf } from './feedback.ts';
import { composeText, storeText, updateText } from './text.ts';

/** Only a round that has rebased rewrites the branch, and only while it is where the round found it. */
export async function pushRound(
  { services, scope }: EffectContext,
  { kind, pull, branch, head, isRebased }: Rework,
  commit: string,
): Promise<Result<EffectResult>> {
  const { repository } = services;
  const pulls = await pullsOf(services);
  const now = failed(pulls) ? pulls : await pulls.get(pull.number);
  if (failed(now)) return now;
  if (now.state !== 'open')
    return { type: 'overtaken', reason: `The pull request was ${now.state} meanwhile.` };
  const there = await repository.fetchBranch(branch);
  if (failed(there)) return there;
  if (there !== head && there !== commit)
    return {
      type: 'overtaken',
      reason: `Someone else changed ${branch} meanwhile, and tflo overwrites nobody.`,
    };
  const problem = await repository.push(
    commit,
    branch,
    scope,
    kind === 'restack' || isRebased ? { expected: head } : {},
  );
  return problem ?? { type: 'pushed', remote: repository.remote?.name };
}

export async function reportRound(context: EffectContext, rework: Rework): Promise<Result<EffectResult>> {
  const { services, state, artifacts } = context;
  const { marker, base } = state.work;
  const { number } = rework.pull;
  const [forge, pulls, proof] = await Promise.all([
    services.forge(),
    pullsOf(services),
    passingProof(state, artifacts),
  ]);
  if (failed(forge)) return forge;
  if (failed(pulls)) return pulls;
  if (!proof) return { type: 'proof-voided' };
  const unmoved = rework.kind === 'restack' ? await pulls.retarget(number, base) : undefined;
  if (unmoved) return unmoved;
  const description = await composeText(context, forge, proof);
  if (failed(description)) return description;
  const outdated = await updateText(context, pulls, number, description);
  if (outdated) return outdated;
  await storeText(context, description);

  const now = `Commit ${code(shortId(proof.commit))}`;
  const replies = await repliesIn(context);
  const others: string[] = [];
  for (const [index, point] of (await readFeedback(state, artifacts)).entries()) {
    const reply = replies.get(index + 1) ?? 'This was part of the rework, which gave no answer to it.';
    const text = blocks(`**tflo:** ${prose(reply)}`, `${now} passed the gate.`);
    const problem =
      point.thread && (await pulls.reply(number, point.thread, `reply-${marker}-${index + 1}`, text));
    if (problem) return problem;
    if (!point.thread) others.push(`${inline(sourceOf(point))}: ${inline(reply)}`);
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

/** A step that a person did has only an earlier round's answer, which replies to other points. */
async function repliesIn({ state, artifacts }: EffectContext): Promise<Map<number, string>> {
  const { retryFrom } = state.work.playbook;
  const answer =
    state.steps[retryFrom]?.status === 'done' && (await artifacts.readJson(answerFile(retryFrom)));
  const { replies = [] } = repliesAnswer.safeParse(answer).data ?? {};
  return new Map(replies.map(({ number, text }) => [number, text]));
}
