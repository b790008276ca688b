// Checks made before a ticket is touched, so that a missing login or list never leaves one half claimed.
import { access, constants } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../model/failure.ts';
import { findList, type ListNames } from '../model/lists.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { agentOf } from '../model/settings.ts';
import type { Board, BoardList } from '../model/ticket.ts';
import { errorCode } from '../support/files.ts';
import { tfloHome } from '../support/paths.ts';

export interface Base {
  branch: string;
  commit: string;
  /** The branch names that are taken, which a new branch must avoid. */
  branches: string[];
}

export type WorkingLists = Record<'doing' | 'review', BoardList>;

/** Finds the lists that a ticket moves through. The "done" list must exist only if the settings name one. */
export function workingLists(board: Board, names: ListNames): Result<WorkingLists> {
  const todo = findList(board.lists, 'todo', names);
  const doing = findList(board.lists, 'doing', names);
  const review = findList(board.lists, 'review', names);
  const done = names.done === undefined ? undefined : findList(board.lists, 'done', names);
  if (failed(todo)) return todo;
  if (failed(doing)) return doing;
  if (failed(review)) return review;
  return failed(done) ? done : { doing, review };
}

export async function checkForge(services: Services): Promise<Result<{ summary: string }>> {
  const forge = await services.forge();
  return failed(forge) ? forge : forge.check();
}

export async function checkFolders({ layout, host }: Project): Promise<Result> {
  const home = tfloHome(host.env);
  return (
    (await checkWritable(layout.dir, 'Make it writable, or set "memory.dir" in tflo.json.')) ??
    checkWritable(home, 'Make it writable, or set TFLO_HOME to another folder.')
  );
}

export async function checkWritable(folder: string, fix: string): Promise<Result> {
  try {
    // The trailing separator also makes the check fail if the path is a file.
    await access(folder + path.sep, constants.W_OK);
    return undefined;
  } catch (error) {
    const parent = path.dirname(folder);
    if (errorCode(error) === 'ENOENT' && parent !== folder) return checkWritable(parent, fix);
    return failure('disk', `tflo cannot write in ${folder} (${errorCode(error) ?? 'unknown error'}).`, fix);
  }
}

/** Checks each distinct agent once, and reports it under the first role that uses it. */
export async function checkAgents(services: Pick<Services, 'settings' | 'agent'>, roles: readonly string[]) {
  const agentKeyOf = (role: string) => JSON.stringify(agentOf(services.settings, role));
  const firstRolePerAgent = roles.filter(
    (role, index) => roles.findIndex((other) => agentKeyOf(other) === agentKeyOf(role)) === index,
  );
  return Promise.all(
    firstRolePerAgent.map(async (role) => ({ role, result: await (await services.agent(role))?.check() })),
  );
}

export async function checkInstructions(
  services: Pick<Services, 'instructions'>,
  roles: readonly string[],
): Promise<Result> {
  return (await Promise.all(roles.map((role) => services.instructions(role)))).find(failed);
}

/** Runs all the checks in parallel, and returns the first failure or the freshly fetched base. */
export async function preflight(
  project: Project,
  services: Services,
  { roles, needsForge }: { roles: readonly string[]; needsForge: boolean },
): Promise<Result<Base>> {
  const [base, sandbox, agents, folders, instructions, author, forge] = await Promise.all([
    services.repository.freshBase(services.settings.base),
    services.processes.checkSandbox(),
    checkAgents(services, roles),
    checkFolders(project),
    checkInstructions(services, roles),
    services.repository.identity(),
    needsForge ? checkForge(services) : undefined,
  ]);
  // The agents are checked inside the sandbox, so its failure explains theirs.
  const results = [folders, instructions, author, sandbox, ...agents.map(({ result }) => result), forge];
  return results.find(failed) ?? base;
}
