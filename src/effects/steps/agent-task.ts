// Builds the task for one run of an agent: its prompt, its answer's schema, its permissions and its limits.
import { mkdir } from 'node:fs/promises';
import { failed, type Result } from '../../model/failure.ts';
import type { AgentTask, Tier } from '../../model/ports/agent.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { answerSchemaOf } from '../../playbooks/answers.ts';
import { tierOf } from '../../playbooks/interpreter.ts';
import { renderPrompt } from '../../playbooks/prompt.ts';
import { exists } from '../../support/files.ts';
import { minutesToMs } from '../../support/time.ts';
import type { EffectContext } from '../context.ts';
import { attachmentsFolder } from './attachments.ts';
import { gatherPromptInput } from './prompt-input.ts';
import type { Assignment } from './role-hooks.ts';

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
  const task = await taskFor(context, worktree, {
    ...assignment,
    prompt: renderPrompt(input),
    tier: tierOf(step, state, services.settings),
    ticketId: state.work.id,
    attempt: state.attempt,
    run: state.steps[step.id]?.run ?? 1,
  });
  return { ...task, scratch };
}

interface TaskOptions extends Pick<Assignment, 'step' | 'role'> {
  prompt: string;
  tier: Tier;
  ticketId: string;
  attempt: number;
  run: number;
}

/** Also writes the prompt next to the agent's log, so that people can read it. */
export async function taskFor(
  {
    services,
    artifacts,
    scope,
    onActivity,
  }: Pick<EffectContext, 'services' | 'artifacts' | 'scope' | 'onActivity'>,
  worktree: Worktree,
  { step, role, prompt, tier, ticketId, attempt, run }: TaskOptions,
): Promise<AgentTask> {
  const schema = answerSchemaOf(role);
  const schemaFile = `steps/${step.id}.schema.json`;
  const logName = `logs/${step.id}${step.part ? '.' : '-'}${run}`;
  await Promise.all([
    artifacts.writeJson(schemaFile, schema),
    artifacts.write(`${logName}.prompt.md`, prompt),
  ]);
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
