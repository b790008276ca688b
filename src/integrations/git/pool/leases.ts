import { randomBytes } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { exists, listFolder, readIfExists, writeAtomically } from '../../../support/files.ts';
import { parseJson } from '../../../support/json.ts';
import { isAlive } from '../../../support/process-identity.ts';
import type { Context } from '../context.ts';
import { worktreeName } from '../shared-files.ts';

/** Plain worktrees are a pool of their own, so that no copied file has ever been in one. */
export const pools = ['work', 'gate', 'plain'] as const;
export type Pool = (typeof pools)[number];

const leaseSchema = z.object({
  holder: z.string(),
  partOf: z.string().optional(),
  slot: z.number(),
  commit: z.string(),
  branch: z.string().optional(),
  /** Until the worktree has been handed out, nothing in it is anyone's work. */
  isReady: z.boolean(),
  /** The process with which the lease ends, where no agent is given the worktree. */
  owner: z.object({ pid: z.number(), started: z.string(), space: z.string().optional() }).optional(),
});

const folderSchema = z
  .string()
  .regex(/^\w[\w-]*$/)
  .optional();

const recordSchema = z.object({
  v: z.literal(1),
  usedAt: z.number(),
  lease: leaseSchema.optional(),
  /** Without one, the folder has the member's name. */
  folder: folderSchema,
  /** Written before the folder is renamed, so that it is found under either name after a crash. */
  nextFolder: folderSchema,
});

export type Lease = z.infer<typeof leaseSchema>;

/** Whose pinned filters count in the worktree. */
export function ticketOf({ holder, partOf }: Lease): string {
  return partOf ?? holder;
}

export interface Place {
  /** Names its records, and its entry in the repository. It never changes. */
  name: string;
  pool: Pool;
  /** The name of its folder in the store, which changes with each ticket. */
  folder: string;
}

/** One worktree of a pool. Its record is written before its folder is made, and deleted after it. */
export interface Member extends Place {
  usedAt: number;
  lease?: Lease;
  isIdle: boolean;
}

export function newName(pool: Pool): string {
  return `tflo-${pool}-${randomBytes(4).toString('hex')}`;
}

export function newFolder(ticket: string): string {
  return `ticket-${ticket.replace(/[^\w-]/g, '-').slice(0, 30)}-${randomBytes(4).toString('hex')}`;
}

export function leaseFile({ store }: Context, name: string): string {
  return path.join(store, 'leases', `${name}.json`);
}

/** The most recently used come first. */
export async function readMembers(context: Context): Promise<Member[]> {
  const files = await listFolder(path.join(context.store, 'leases'));
  const names = files.map((file) => path.basename(file, '.json')).filter((name) => worktreeName.test(name));
  const members = await Promise.all(names.map((name) => readMember(context, name)));
  return members.sort((a, b) => b.usedAt - a.usedAt);
}

export async function readMember(context: Context, name: string): Promise<Member> {
  const pool = pools.find((each) => name.startsWith(`tflo-${each}-`)) ?? 'work';
  const record = await readRecord(leaseFile(context, name), recordSchema);
  // A work worktree whose record cannot be read may hold someone's work, so it is never reused or pruned.
  if (!record) return { name, pool, folder: name, usedAt: 0, isIdle: pool === 'gate' };
  const { usedAt, lease, nextFolder } = record;
  const hasMoved = nextFolder !== undefined && (await exists(path.join(context.store, nextFolder, '.git')));
  const folder = hasMoved ? nextFolder : (record.folder ?? name);
  const isIdle = !lease || (lease.owner !== undefined && !(await isAlive(lease.owner)));
  return { name, pool, folder, usedAt, lease, isIdle };
}

/** Without a lease, the worktree becomes idle. */
export function writeLease(
  site: Place & { context: Context },
  lease?: Lease,
  nextFolder?: string,
): Promise<void> {
  const { context, name, pool, folder } = site;
  const content = JSON.stringify({ v: 1, usedAt: Date.now(), lease, folder, nextFolder });
  return writeAtomically(leaseFile(context, name), content, { durable: pool !== 'gate' });
}

/** To a holder, a plain worktree is one of the work pool. */
export function memberOf(members: readonly Member[], pool: Pool, holder: string): Member | undefined {
  return members.find(
    (member) => (member.pool === 'gate') === (pool === 'gate') && member.lease?.holder === holder,
  );
}

export function freeSlot(members: readonly Member[]): number {
  const taken = new Set(members.map((member) => (member.isIdle ? undefined : member.lease?.slot)));
  let slot = 1;
  while (taken.has(slot)) slot++;
  return slot;
}

/** Undefined if the file is missing or damaged. */
export async function readRecord<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return parseJson(await readIfExists(file), schema);
}
