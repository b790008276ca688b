// Builds the task for one run of an agent: its prompt, its answer's schema, its permissions and its limits.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { latestHandoff } from '../../handoffs/store.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { AgentTask, Tier } from '../../model/ports/agent.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { blockingFindings } from '../../model/proof.ts';
import { usesSideWorktree, type RunStep } from '../../model/steps.ts';
import { answerSchemaOf } from '../../playbooks/answers.ts';
import { conversationSchemaOf } from '../../playbooks/conversations.ts';
import { tierOf } from '../../playbooks/interpreter.ts';
import { independentGroups } from '../../playbooks/parts.ts';
import type { PromptInput } from '../../playbooks/prompt-input.ts';
import { renderPrompt, textBeyondPrompt } from '../../playbooks/prompt.ts';
import { architect, taskText } from '../../playbooks/roles/architect.ts';
import { exists } from '../../support/files.ts';
import { blocks, bullets } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { minutesToMs } from '../../support/time.ts';
import { unreadComments, withMessages } from '../../triage/comments.ts';
import type { EffectContext } from '../context.ts';
import { copyOf, readCounterexamples } from '../gate/counterexamples.ts';
import { feedbackText, readFeedback, isFeedbackStep } from '../pull-request/feedback.ts';
import { readReplies } from '../pull-request/replies.ts';
import {
  answerFile,
  readChangeDescription,
  readRoleAnswer,
  lastProof,
  objectionFile,
} from '../stored-artifacts.ts';
import { readCriteria } from '../ticket/criteria.ts';
import { attachmentsFolder, fetchAttachments } from './attachments.ts';
import type { OpenConversation } from './conversations.ts';
import { renderNextTurn, toldBy } from './next-turn.ts';
import { hooksForRole, type Assignment } from './role-hooks.ts';

/** Only tflo publishes, and only after the gate. The stash is denied because the user's checkout shares it. */
const deniedCommands = ['git push', 'gh', 'git stash'];

/** What is particular to one run of the agent's program. A step has several if a message interrupts it. */
export interface Turn {
  conversation: OpenConversation | undefined;
  lastReply: string;
  wasInterrupted: boolean;
}

/** `told` is what the conversation will know once the agent has read the prompt. */
export async function buildStepTask(
  context: EffectContext,
  assignment: Assignment,
  worktree: Worktree,
  turn: Turn,
): Promise<Result<{ task: AgentTask; told: string[] }>> {
  const { state, services, artifacts } = context;
  const { step } = assignment;
  const { conversation } = turn;
  const gathered = await gatherPromptInput(context, assignment, turn);
  if (failed(gathered)) return gathered;
  const input = await withWholeText(context, gathered);
  const scratch = step.writes ? state.work.scratch?.dir : undefined;
  if (scratch !== undefined) await mkdir(scratch, { recursive: true, mode: 0o700 });
  let prompt = renderPrompt(input);
  // The agent's system prompt names the folders that it may read, so this one must exist from the first turn on.
  if (conversation) await mkdir(artifacts.pathOf(attachmentsFolder), { recursive: true });
  if (conversation?.id !== undefined) {
    const file = `${attachmentsFolder}/${step.id}-instructions.md`;
    await artifacts.write(file, prompt);
    prompt = renderNextTurn(input, conversation.known, artifacts.pathOf(file));
  }
  const task = await buildAgentTask(context, worktree, {
    ...assignment,
    prompt,
    schema: conversation?.isShared ? conversationSchemaOf(state.work) : undefined,
    tier: conversation?.tier ?? tierOf(step, state, services.settings),
    ticketId: state.work.id,
    attempt: state.attempt,
    run: state.steps[step.id]?.run ?? 1,
  });
  return { task: { ...task, scratch, conversation }, told: toldBy(input) };
}

/** A comment counts as read once a step has had it, so text that the prompt must cut goes into a file. */
async function withWholeText({ artifacts }: EffectContext, input: PromptInput): Promise<PromptInput> {
  const text = textBeyondPrompt(input);
  if (text === undefined) return input;
  const file = `${attachmentsFolder}/whole-ticket.md`;
  await artifacts.write(file, text);
  const line = `What people wrote is too long for this prompt, which leaves parts out. Read all of it in \`${artifacts.pathOf(file)}\` before you begin.`;
  return { ...input, briefing: [...(input.briefing ?? []), line] };
}

interface TaskOptions extends Pick<Assignment, 'step' | 'role'> {
  prompt: string;
  /** The default is the role's own. */
  schema?: AgentTask['schema'];
  tier: Tier;
  ticketId: string;
  attempt: number;
  run: number;
}

/** Also writes the prompt next to the agent's log, so that people can read it. */
export async function buildAgentTask(
  context: Pick<EffectContext, 'services' | 'artifacts' | 'scope' | 'onActivity'>,
  worktree: Worktree,
  { step, role, prompt, schema = answerSchemaOf(role), tier, ticketId, attempt, run }: TaskOptions,
): Promise<AgentTask> {
  const { services, artifacts, scope, onActivity } = context;
  const schemaFile = `steps/${step.id}.schema.json`;
  const logName = `logs/${step.id}${step.part ? '.' : '-'}${run}`;
  await artifacts.writeJson(schemaFile, schema);
  await artifacts.write(`${logName}.prompt.md`, prompt);
  const attachments = artifacts.pathOf(attachmentsFolder);
  const { allow, deny = [] } = services.settings.roles[step.role ?? ''] ?? {};
  return {
    prompt,
    schema,
    schemaFile: artifacts.pathOf(schemaFile),
    worktree: worktree.root,
    cwd: worktree.dir,
    writes: step.writes,
    tier,
    web: role.browses,
    readable: (await exists(attachments)) ? [attachments] : [],
    artifacts: artifacts.pathOf('.'),
    allow,
    deny: [...deniedCommands.filter((command) => !allow?.includes(command)), ...deny],
    env: {
      TFLO_ROLE: step.role,
      TFLO_STEP: step.id,
      TFLO_TICKET: ticketId,
      TFLO_ATTEMPT: String(attempt),
      TFLO_SCHEMA: artifacts.pathOf(schemaFile),
      TFLO_SLOT: String(worktree.slot),
    },
    scope,
    timeoutMs: minutesToMs(services.settings.limits.stepMinutes),
    silenceMs: minutesToMs(services.settings.limits.silenceMinutes),
    logFile: artifacts.pathOf(`${logName}.log`),
    onActivity,
  };
}

const testsOnlyBriefing =
  'This ticket may change only tests and their helpers, and the gate refuses anything else. They must pass on the code as it is: if one shows a bug, leave that test out and report the bug.';

const readOnlyShellBriefing =
  'You may run commands, for example to reproduce a bug. The worktree is read-only, so put any file that you need in `$TMPDIR`. A command that fails only because it cannot write in the worktree shows no fault.';

async function gatherPromptInput(
  context: EffectContext,
  { step, role, ticket, inputs, memory }: Assignment,
  { lastReply, conversation, wasInterrupted }: Turn,
): Promise<Result<PromptInput>> {
  const { services, state, artifacts } = context;
  const { repair, sentBackBy, isForComments } = state.steps[step.id] ?? {};
  const ownInstructions = await services.instructions(step.role ?? '');
  if (failed(ownInstructions)) return ownInstructions;
  // The reviewer judges each commit without seeing earlier failures.
  const proof = step.judges ? undefined : await lastProof(state, artifacts);
  const isRevising =
    sentBackBy !== undefined || (proof !== undefined && step.id === state.work.playbook.retryFrom);
  const earlierAnswerFile = step.writes ? answerFile(step.id) : isRevising ? step.produces : undefined;
  const mayHaveEdited = wasInterrupted && step.writes;
  const isMending = step.id === state.work.playbook.retryFrom;
  const { editedCriteria, addedCriteria = [] } = state.facts;
  const withAllComments = withMessages(ticket, state);
  const hasReadOnlyShell =
    services.processes.isSandboxed && !step.writes && !services.settings.roles[step.role ?? '']?.allow;
  const feedback = await readFeedback(state, artifacts);
  // Without the replies, a point that was rightly declined would look forgotten.
  const replies = step.judges && !state.byHand ? await readReplies(context) : [];
  const repliesText = bullets(
    replies.map(({ reply }, index) => `Reply to point ${index + 1}: ${oneLine(reply, 500)}`),
  );
  return {
    role,
    takesTurns: conversation?.isShared,
    own: ownInstructions,
    briefing: [
      ...((await hooksForRole(step)).briefing?.(context, step) ?? []),
      ...partBriefing(context, step),
      ...(hasReadOnlyShell ? [readOnlyShellBriefing] : []),
      ...(state.work.isTestsOnly ? [testsOnlyBriefing] : []),
    ],
    part: await partText(context, step),
    ticket: withAllComments,
    type: state.work.kind === 'skill' || step.posts ? undefined : state.work.type,
    attachments: await fetchAttachments(context, ticket),
    artifacts: inputs,
    memory,
    settings: services.settings,
    attempt: state.attempt,
    feedback:
      feedback.length > 0
        ? {
            text: blocks(feedbackText(feedback), repliesText),
            whole: blocks(feedbackText(feedback, Infinity), repliesText),
            replies: isFeedbackStep(state, step),
          }
        : undefined,
    changedCriteria:
      editedCriteria || addedCriteria.length > 0 ? await readCriteria(context, ticket) : undefined,
    conflict: isMending && !state.conflict?.isResolved ? state.conflict : undefined,
    findings: proof ? blockingFindings(proof) : [],
    counterexamples: isMending || step.judges ? await counterexamplesFor(context, step) : undefined,
    objection: sentBackBy === undefined ? undefined : await artifacts.read(objectionFile(sentBackBy)),
    earlierAnswer: earlierAnswerFile === undefined ? undefined : await artifacts.read(earlierAnswerFile),
    notes: state.notes,
    newComments: {
      comments: unreadComments(step.posts ? { comments: [] } : withAllComments, state.commentsRead),
      isJudging: step.judges,
      isMending: isMending && state.work.kind !== 'skill',
      isForComments,
    },
    handEdits: step.writes ? state.handEdits : undefined,
    wasInterrupted: mayHaveEdited,
    handoff:
      mayHaveEdited && conversation?.id === undefined ? (await latestHandoff(artifacts))?.text : undefined,
    repair: repair === undefined ? undefined : { problem: repair, reply: lastReply },
  };
}

/** A reviewer needs only those that the developer disputes, since the diff shows the others. */
async function counterexamplesFor({ services, state, artifacts }: EffectContext, step: RunStep) {
  const all = await readCounterexamples(artifacts);
  const exceptions = all.length > 0 ? (await readChangeDescription(state, artifacts))?.exceptions : undefined;
  if (step.judges && !exceptions?.some(({ rule }) => rule === 'challenges')) return undefined;
  return all.map((each) => ({
    ...each,
    file: path.posix.relative(services.repository.prefix, each.file),
    copy: artifacts.pathOf(copyOf(each)),
  }));
}

function partBriefing({ state }: EffectContext, step: RunStep): string[] {
  if (!step.part) return [];
  if (!step.writes)
    return ['Others cover the rest of the brief at the same time. Keep to the area under `your-part`.'];
  return [
    'Do only the tasks under `your-part`, and answer for those alone. Other developers have the rest, so a criterion that needs their work is not yours to meet.',
    usesSideWorktree(state, step)
      ? 'They work at the same time, each in another worktree, and tflo joins the results. A file that two of you change cannot be joined, so keep to the files that your tasks name.'
      : 'Your first try could not be joined to theirs, and is gone. The worktree now holds their work: build yours again on top of it.',
  ];
}

async function partText({ state, artifacts }: EffectContext, { part, each }: RunStep) {
  const plan = part && each === 'groups' ? await readRoleAnswer(architect, state, artifacts) : undefined;
  const tasks = part && plan && independentGroups(plan)[part.index];
  return tasks ? bullets(tasks.map(taskText)) : part?.name;
}
