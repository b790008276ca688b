// Keeps a record on disk for each worktree. Worktrees are reused, since creating one and running `setup` is slow. A
// lease in the record names the holder, usually a ticket, that is using it. repository-lock.ts lists the pools.
import path from 'node:path';
import * as z from 'zod';
import { exists, listFolder, writeAtomically } from '../../../support/files.ts';
import { isAlive } from '../../../support/process-identity.ts';
import type { GitContext } from '../context.ts';
import { readJsonFile } from '../paths.ts';
import { pools, worktreeName, type Pool } from '../repository-lock.ts';
import { worktreeAt, type PoolWorktree } from './pool-worktree.ts';

const leaseSchema = z.object({
  holder: z.string(),
  /** The main holder, if this worktree is for a part of its work, such as a parallel step. */
  partOf: z.string().optional(),
  /** A number that no other leased worktree has. Commands get it as TFLO_SLOT, to choose ports. The pool `base` has 0. */
  slot: z.number(),
  commit: z.string(),
  branch: z.string().optional(),
  /** False until the worktree has been handed out. Before that, nothing in it is anyone's work. */
  isReady: z.boolean(),
  /** If set, the lease ends when this process does. Only worktrees that no agent works in have an owner. */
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
  /** The folder's name, which defaults to the worktree's name. */
  folder: folderSchema,
  /** Written before the folder is renamed, so that it is found under either name after a crash. */
  nextFolder: folderSchema,
});

export type Lease = z.infer<typeof leaseSchema>;

export function mainHolderOf({ holder, partOf }: Lease): string {
  return partOf ?? holder;
}

/** A worktree with its record, which is written before the folder is created, and deleted after the folder is. */
export interface PoolRecord extends PoolWorktree {
  usedAt: number;
  lease?: Lease;
  isIdle: boolean;
}

export function leaseFile({ dataDir }: GitContext, name: string): string {
  return path.join(dataDir, 'leases', `${name}.json`);
}

/** Returns the most recently used first. */
export async function readPoolRecords(context: GitContext): Promise<PoolRecord[]> {
  const files = await listFolder(path.join(context.dataDir, 'leases'));
  const names = files.map((file) => path.basename(file, '.json')).filter((name) => worktreeName.test(name));
  const records = await Promise.all(names.map((name) => readPoolRecord(context, name)));
  return records.sort((a, b) => b.usedAt - a.usedAt);
}

export async function readPoolRecord(context: GitContext, name: string): Promise<PoolRecord> {
  const pool = pools.find((each) => name.startsWith(`tflo-${each}-`)) ?? 'work';
  const stored = await readJsonFile(leaseFile(context, name), recordSchema);
  // An agent's worktree whose record is unreadable may hold someone's work, so it is never reused or pruned.
  if (!stored) return { ...worktreeAt(context, name, pool), usedAt: 0, isIdle: pool === 'gate' };
  const { usedAt, lease, nextFolder } = stored;
  const hasMoved = nextFolder !== undefined && (await exists(path.join(context.dataDir, nextFolder, '.git')));
  const folder = hasMoved ? nextFolder : (stored.folder ?? name);
  const isIdle = !lease || (lease.owner !== undefined && !(await isAlive(lease.owner)));
  return { ...worktreeAt(context, name, pool, folder), usedAt, lease, isIdle };
}

/** Without a lease, the worktree becomes idle. */
export function writeLease(worktree: PoolWorktree, lease?: Lease, nextFolder?: string): Promise<void> {
  const { context, name, pool, folder } = worktree;
  const content = JSON.stringify({ v: 1, usedAt: Date.now(), lease, folder, nextFolder });
  return writeAtomically(leaseFile(context, name), content, { durable: pool !== 'gate' });
}

/** Finds the holder's worktree. All pools but `gate` count as one here. */
export function findRecord(records: PoolRecord[], pool: Pool, holder: string): PoolRecord | undefined {
  return records.find(
    (each) => (each.pool === 'gate') === (pool === 'gate') && each.lease?.holder === holder,
  );
}

export function freeSlot(records: readonly PoolRecord[]): number {
  const takenSlots = new Set(records.map((record) => (record.isIdle ? undefined : record.lease?.slot)));
  let slot = 1;
  while (takenSlots.has(slot)) slot++;
  return slot;
}
