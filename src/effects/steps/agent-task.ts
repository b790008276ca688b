// Builds the task for one run of an agent: its prompt, its answer's schema, its permissions and its limits.
import { mkdir } from 'node:fs/promises';
import { latestHandoff } from '../../handoffs/store.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { AgentTask, Tier } from '../../model/ports/agent.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { blockingFindings } from '../../model/proof.ts';
import { usesSideWorktree, type RunStep } from '../../model/steps.ts';
import { answerSchemaOf } from '../../playbooks/answers.ts';
import { tierOf } from '../../playbooks/interpreter.ts';
import { independentGroups } from '../../playbooks/parts.ts';
import type { PromptInput } from '../../playbooks/prompt-input.ts';
import { renderPrompt, textBeyondPrompt } from '../../playbooks/prompt.ts';
import { architect, taskText } from '../../playbooks/roles/architect.ts';
import { exists } from '../../support/files.ts';
import { bullets } from '../../support/markdown.ts';
import { minutesToMs } from '../../support/time.ts';
import { unreadComments } from '../../triage/comments.ts';
import type { EffectContext } from '../context.ts';
import { feedbackText, readFeedback, isFeedbackStep } from '../pull-request/feedback.ts';
import { answerFile, readRoleAnswer, lastProof, objectionFile } from '../stored-artifacts.ts';
import { attachmentsFolder, fetchAttachments } from './attachments.ts';
import { hooksForRole, type Assignment } from './role-hooks.ts';

/** Only tflo publishes, and only after the gate. The stash is denied because the user's checkout shares it. */
const deniedCommands = ['git push', 'gh', 'git stash'];

export async function buildStepTask(
  context: EffectContext,
  assignment: Assignment,
  worktree: Worktree,
  lastReply: string,
): Promise<Result<AgentTask>> {
  const { state, services } = context;
  const { step } = assignment;
  const input = await gatherPromptInput(context, assignment, lastReply);
  if (failed(input)) return input;
  const scratch = step.writes ? state.work.scratch?.dir : undefined;
  if (scratch !== undefined) await mkdir(scratch, { recursive: true, mode: 0o700 });
  const task = await buildAgentTask(context, worktree, {
    ...assignment,
    prompt: renderPrompt(await withWholeText(context, input)),
    tier: tierOf(step, state, services.settings),
    ticketId: state.work.id,
    attempt: state.attempt,
    run: state.steps[step.id]?.run ?? 1,
  });
  return { ...task, scratch };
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
  tier: Tier;
  ticketId: string;
  attempt: number;
  run: number;
}

/** Also writes the prompt next to the agent's log, so that people can read it. */
export async function buildAgentTask(
  context: Pick<EffectContext, 'services' | 'artifacts' | 'scope' | 'onActivity'>,
  worktree: Worktree,
  { step, role, prompt, tier, ticketId, attempt, run }: TaskOptions,
): Promise<AgentTask> {
  const { services, artifacts, scope, onActivity } = context;
  const schema = answerSchemaOf(role);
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
  lastReply: string,
): Promise<Result<PromptInput>> {
  const { services, state, artifacts } = context;
  const { status, repair, sentBackBy, isForComments } = state.steps[step.id] ?? {};
  const ownInstructions = await services.instructions(step.role ?? '');
  if (failed(ownInstructions)) return ownInstructions;
  // The reviewer judges each commit without seeing earlier failures.
  const proof = step.judges ? undefined : await lastProof(state, artifacts);
  const isRevising =
    sentBackBy !== undefined || (proof !== undefined && step.id === state.work.playbook.retryFrom);
  const earlierAnswerFile = step.writes ? answerFile(step.id) : isRevising ? step.produces : undefined;
  // `state` is from before this run started, so `running` means that an earlier run was interrupted.
  const wasInterrupted = status === 'running' && step.writes;
  const hasReadOnlyShell =
    services.processes.isSandboxed && !step.writes && !services.settings.roles[step.role ?? '']?.allow;
  const feedback = await readFeedback(state, artifacts);
  return {
    role,
    own: ownInstructions,
    briefing: [
      ...((await hooksForRole(step)).briefing?.(context, step) ?? []),
      ...partBriefing(context, step),
      ...(hasReadOnlyShell ? [readOnlyShellBriefing] : []),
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
        ? {
            text: feedbackText(feedback),
            whole: feedbackText(feedback, Infinity),
            replies: isFeedbackStep(state, step),
          }
        : undefined,
    findings: proof ? blockingFindings(proof) : [],
    objection: sentBackBy === undefined ? undefined : await artifacts.read(objectionFile(sentBackBy)),
    earlierAnswer: earlierAnswerFile === undefined ? undefined : await artifacts.read(earlierAnswerFile),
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
