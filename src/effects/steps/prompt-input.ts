// Gathers everything that goes into the prompt for one run of a step.
import { latestHandoff } from '../../handoffs/store.ts';
import { failed, type Result } from '../../model/failure.ts';
import { blockingFindings } from '../../model/proof.ts';
import { worksAside, type RunStep } from '../../model/steps.ts';
import { independentGroups } from '../../playbooks/parts.ts';
import type { PromptInput } from '../../playbooks/prompt-input.ts';
import { architect, stepText } from '../../playbooks/roles/architect.ts';
import { bullets } from '../../support/markdown.ts';
import { unreadComments } from '../../triage/comments.ts';
import type { EffectContext } from '../context.ts';
import { feedbackText, readFeedback, repliesToFeedback } from '../pull-request/feedback.ts';
import { answerFile, answerOf, lastProof, objectionFile } from '../stored-artifacts.ts';
import { fetchAttachments } from './attachments.ts';
import { hooksForRole, type Assignment } from './role-hooks.ts';

const testsOnlyBriefing =
  'This ticket may change only tests and their helpers, and the gate refuses anything else. They must pass on the code as it is: if one shows a bug, leave that test out and report the bug.';

export async function gatherPromptInput(
  context: EffectContext,
  { step, role, ticket, inputs, memory }: Assignment,
  lastReply: string,
): Promise<Result<PromptInput>> {
  const { services, state, artifacts } = context;
  const { status, repair, sentBackBy, isForComments } = state.steps[step.id] ?? {};
  const own = await services.instructions(step.role ?? '');
  if (failed(own)) return own;
  // The reviewer judges each commit without seeing earlier failures.
  const proof = step.judges ? undefined : await lastProof(state, artifacts);
  const isRevising =
    sentBackBy !== undefined || (proof !== undefined && step.id === state.work.playbook.retryFrom);
  const earlier = step.writes ? answerFile(step.id) : isRevising ? step.produces : undefined;
  // `state` is from before this run started, so `running` means that an earlier run was interrupted.
  const wasInterrupted = status === 'running' && step.writes;
  const feedback = await readFeedback(state, artifacts);
  return {
    role,
    own,
    briefing: [
      ...((await hooksForRole(step)).briefing?.(context, step) ?? []),
      ...partBriefing(context, step),
      ...(state.work.isTestsOnly ? [testsOnlyBriefing] : []),
    ],
    part: await partText(context, step),
    ticket,
    type: state.work.kind === 'skill' || step.posts ? undefined : state.work.type,
    attachments: await fetchAttachments(context, ticket),
    artifacts: inputs,
    memory,
    settings: services.settings,
    attempt: state.attempt,
    feedback:
      feedback.length > 0
        ? { text: feedbackText(feedback), replies: repliesToFeedback(state, step) }
        : undefined,
    findings: proof ? blockingFindings(proof) : [],
    objection: sentBackBy === undefined ? undefined : await artifacts.read(objectionFile(sentBackBy)),
    earlierAnswer: earlier === undefined ? undefined : await artifacts.read(earlier),
    notes: state.notes,
    newComments: state.work.card && {
      comments: unreadComments(ticket, state.commentsRead),
      isJudging: step.judges,
      isForComments,
    },
    handEdits: step.writes ? state.handEdits : undefined,
    wasInterrupted,
    handoff: wasInterrupted ? (await latestHandoff(artifacts))?.text : undefined,
    repair: repair === undefined ? undefined : { problem: repair, reply: lastReply },
  };
}

function partBriefing({ state }: EffectContext, step: RunStep): string[] {
  if (!step.part) return [];
  if (!step.writes)
    return ['Others cover the rest of the brief at the same time. Keep to the area under `your-part`.'];
  return [
    'Do only the tasks under `your-part`, and answer for those alone. Other developers have the rest, so a criterion that needs their work is not yours to meet.',
    worksAside(state, step)
      ? 'They work at the same time, each in another worktree, and tflo joins the results. A file that two of you change cannot be joined, so keep to the files that your tasks name.'
      : 'Your first try could not be joined to theirs, and is gone. The worktree now holds their work: build yours again on top of it.',
  ];
}

async function partText(
  { state, artifacts }: EffectContext,
  { part, each }: RunStep,
): Promise<string | undefined> {
  const plan = part && each === 'groups' ? await answerOf(architect, state, artifacts) : undefined;
  const tasks = part && plan && independentGroups(plan)[part.index];
  return tasks ? bullets(tasks.map(stepText)) : part?.name;
}
