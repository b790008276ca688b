// Keeps a ticket's conversations on this machine. They only save time and money: a step whose conversation is
// missing gets a whole prompt, built from the artifacts.
//
// Each conversation has a folder for the agent's own records, and beside it a file that only tflo writes.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Layout } from '../../model/layout.ts';
import { tiers, type Conversation, type Tier } from '../../model/ports/agent.ts';
import { agentOf, type Settings } from '../../model/settings.ts';
import { usageSchema, type RunSpec } from '../../model/state.ts';
import type { RunStep } from '../../model/steps.ts';
import { addUsage, type Usage } from '../../model/usage.ts';
import { planConversation } from '../../playbooks/conversations.ts';
import { knowledgeKey } from './next-turn.ts';
import {
  exists,
  listFolder,
  readIfExists,
  removeAll,
  removeOldest,
  writeAtomically,
} from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { compareText, digest } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { answerFile, type StepInput } from '../stored-artifacts.ts';

/** The conversations of older tickets are deleted, unless those are still active. */
const maxTicketsKept = 50;
const maxKeysKept = 1000;

const recordSchema = z.object({
  /** The id comes from the agent, and becomes an argument of its next run. */
  id: z.string().regex(/^\w[\w.:-]{0,200}$/),
  /** A digest of what must stay the same for the conversation to go on. */
  identity: z.string(),
  tier: z.enum(tiers),
  isShared: z.boolean(),
  lastAttempt: z.string().optional(),
  /** The working folder, as far as the agent knows. */
  cwd: z.string(),
  /** The role, and the time, of the latest turn. */
  role: z.string(),
  at: z.string(),
  usage: usageSchema,
  /** The keys of the texts and comments that the agent has been told, or has written. */
  known: z.array(z.string()),
});

type ConversationRecord = z.infer<typeof recordSchema>;

export interface OpenConversation extends Conversation {
  tier: Tier;
  known: readonly string[];
  /** Records the agent's id for the conversation. */
  begin(id: string): void;
  /** Records a run's cost, and what the agent has read, if it has certainly had its prompt. */
  endTurn(usage: Usage, told?: readonly string[]): Promise<void>;
  forget(): Promise<void>;
}

function filesOf({ conversations }: Layout, ticketId: string, name: string) {
  const folder = path.join(conversations, ticketId, name);
  const file = `${folder}.json`;
  return {
    folder,
    read: async () => parseJson(await readIfExists(file), recordSchema),
    write: (record: ConversationRecord) => writeAtomically(file, JSON.stringify(record), { durable: false }),
    remove: () => removeAll(file).then(() => removeAll(folder)),
  };
}

function identityOf(settings: Settings, { rework, branch }: RunSpec, role: string | undefined): string {
  return digest(JSON.stringify([agentOf(settings, role), rework?.branch ?? branch]));
}

/** `isUnfinished` means that the step has begun before, and has not given an answer that could be used. */
export async function openConversation(
  { services: { settings, layout }, state }: EffectContext,
  step: RunStep,
  { isUnfinished, cwd }: { isUnfinished: boolean; cwd: string },
): Promise<OpenConversation | undefined> {
  const plan = planConversation(step, state, settings);
  if (!plan) return undefined;
  const { name, tier, isShared, lastAttempt } = plan;
  const files = filesOf(layout, state.work.id, name);
  const identity = identityOf(settings, state.work, step.role);
  const stored = await files.read();
  const goesOn =
    stored?.identity === identity &&
    stored.tier === tier &&
    (isShared ? [undefined, stored.lastAttempt].includes(lastAttempt) : isUnfinished);
  if (!goesOn) await files.remove();
  await mkdir(files.folder, { recursive: true, mode: 0o700 });

  const { usage = {}, known = [], id, cwd: knownCwd = cwd } = goesOn ? stored : {};
  const record = {
    identity,
    tier,
    isShared,
    lastAttempt,
    role: step.role ?? '',
    usage,
    known,
    cwd: knownCwd,
  };
  let currentId = id;
  let saving: Promise<unknown> = Promise.resolve();
  // A record that cannot be written only means that the next step starts cold.
  const save = (more: Partial<ConversationRecord>) =>
    (saving = saving
      .then(() =>
        currentId === undefined
          ? undefined
          : files.write({ ...record, id: currentId, at: new Date().toISOString(), ...more }),
      )
      .catch(() => undefined));
  return {
    ...{ folder: files.folder, id, usage, isShared, tier, known },
    movedFrom: knownCwd === cwd ? undefined : knownCwd,
    begin(newId) {
      currentId = newId;
      void save({});
    },
    async endTurn(turnUsage, told) {
      await save({ usage: addUsage(usage, turnUsage), ...(told && { known: withKeys(known, told), cwd }) });
    },
    forget: () => saving.then(files.remove),
  };
}

const withKeys = (known: readonly string[], more: readonly string[]) =>
  [...new Set([...known.filter((key) => !more.includes(key)), ...more])].slice(-maxKeysKept);

/** Records that the step's conversation knows the artifact and the stored answer, which are its own words. */
export async function noteOwnResults(
  { services, state, artifacts }: EffectContext,
  step: RunStep,
): Promise<void> {
  const plan = planConversation(step, state, services.settings);
  const files = plan?.isShared ? filesOf(services.layout, state.work.id, plan.name) : undefined;
  const record = await files?.read();
  if (!files || !record) return;
  const texts = await Promise.all([answerFile(step.id), step.produces ?? []].flat().map(artifacts.read));
  const keys = texts.flatMap((text) => (text ? knowledgeKey(text) : []));
  await files.write({ ...record, known: withKeys(record.known, keys) });
}

/** A conversation that knows all the `sources` also knows the text that tflo has assembled from them. */
export async function noteAssembled(
  { services, state }: EffectContext,
  text: string,
  sources: readonly StepInput[],
): Promise<void> {
  for (const { files, record } of await listConversations(services.layout, state.work.id))
    if (sources.length > 0 && sources.every((source) => record.known.includes(knowledgeKey(source.text))))
      await files.write({ ...record, known: withKeys(record.known, [knowledgeKey(text)]) });
}

async function listConversations(layout: Layout, ticketId: string) {
  const names = await listFolder(path.join(layout.conversations, ticketId));
  const all = names
    .filter((name) => name.endsWith('.json'))
    .map((name) => filesOf(layout, ticketId, name.slice(0, -5)));
  const found = await Promise.all(all.map(async (files) => ({ files, record: await files.read() })));
  return found.flatMap(({ files, record }) => (record ? { files, record } : []));
}

/** The conversation in which the ticket was last worked on, and the role that it then had. */
export async function findLatestConversation(layout: Layout, settings: Settings, work: RunSpec) {
  const [latest] = (await listConversations(layout, work.id))
    .filter(
      ({ record: { role, identity } }) =>
        role !== 'reviewer' && identity === identityOf(settings, work, role),
    )
    .sort((a, b) => compareText(b.record.at, a.record.at));
  if (!latest) return undefined;
  const { id, usage, isShared, role } = latest.record;
  return { role, conversation: { folder: latest.files.folder, id, usage, isShared } };
}

/** Deletes the conversations of old tickets, and those of this ticket's earlier claim. A rework keeps its own. */
export async function removeOldConversations({ services: { layout }, state: { work } }: EffectContext) {
  if (!work.rework) await removeAll(path.join(layout.conversations, work.id));
  const isActive = (folder: string) => exists(path.join(layout.active, path.basename(folder)));
  await removeOldest(layout.conversations, maxTicketsKept, isActive);
}
