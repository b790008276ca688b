// Gives an agent's processes what they need in the sandbox, and reports what they were denied.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Agent, AgentTask } from '../../../model/ports/agent.ts';
import type { Processes, UntrustedSpec } from '../../../model/ports/processes.ts';
import type { Denial, Mount } from '../../../model/sandbox.ts';
import { diskFailure, isInside } from '../../../support/files.ts';
import { tfloHome } from '../../../support/paths.ts';
import { withUserFacingPaths } from '../../../support/shown-paths.ts';
import { realPath } from '../permissions.ts';
import type { AgentOptions } from '../program.ts';
import { lendFiles } from './lending.ts';
import { withLoginCopy } from './login-copy.ts';
import { readOnly, type FindNeeds, type Needs, type Place } from './needs.ts';
import { withAdvice, withSandboxOutcome } from './outcome.ts';
import { keepOnlyRecords, listRecords } from './records.ts';

/** Creates an agent whose processes get their needs. With the sandbox off, this is just `create(options)`. */
export function inSandbox<Options extends AgentOptions & { kind?: string }>(
  options: Options,
  create: (options: Options) => Agent,
  findNeeds?: FindNeeds,
): Agent {
  const agent = create(options);
  const { processes, command = [], models, user } = options;
  if (!processes.isSandboxed) return agent;

  async function withNeeds<T>(place: Place, work: (needs: Needs[]) => Promise<T>): Promise<Result<T>> {
    const state = await processes.checkSandbox();
    if (failed(state)) return state;
    const found = user && findNeeds ? await findNeeds(user, place).catch(diskFailure) : [];
    if (failed(found)) return found;
    const needs = [
      ...found,
      await ownInstallation(found),
      { programs: command.filter((word) => path.isAbsolute(word)) },
    ];
    const login = found.find((each) => each.login)?.login;
    return login ? withLoginCopy(login, () => work(needs)) : work(needs);
  }

  /** An installer may put the program in the agent's own folder, which the sandbox does not search for programs. */
  async function ownInstallation(needs: readonly Needs[]): Promise<Needs> {
    const file = await processes.locate(command[0] ?? options.kind ?? '');
    const shown = needs.flatMap(({ mounts = [] }) => mounts).filter(({ kind }) => kind === 'read');
    const isOwn = file !== undefined && shown.some((mount) => isInside(realPath(mount.path), realPath(file)));
    return isOwn ? { mounts: [readOnly(file)] } : {};
  }

  /** Lends the conversation's records to the user's own store for as long as its terminal interface runs. */
  const openInTerminal: Agent['openInTerminal'] = async (conversation, cwd) => {
    const launch = await agent.openInTerminal?.(conversation, cwd);
    if (failed(launch)) return launch;
    return withNeeds({ cwd, worktree: cwd }, async (own) => {
      const records = own.find((each) => each.records)?.records;
      const kept = await conversationNeeds({ conversation }, own);
      if (
        !launch ||
        !records ||
        (await listRecords(conversation.folder, records, conversation.id)).length === 0
      )
        return failure('missing', "The conversation's record is gone.", 'Go on in the worktree without it.');
      const runUntrusted: Processes['runUntrusted'] = (spec) =>
        processes.runUntrusted(specWith([...own, kept], { ...spec, isReadOnly: true }));
      const program = {
        processes: { ...processes, runUntrusted },
        command: options.command ?? [options.kind ?? ''],
      };
      const lent = await (records.lend ?? lendFiles)(conversation, { records, program, cwd });
      return failed(lent) ? lent : { ...launch, ...lent };
    }).catch(diskFailure);
  };

  return {
    canBrowse: agent.canBrowse,
    openInTerminal: agent.openInTerminal && openInTerminal,
    async check() {
      // An agent loads settings from its working folder, so the check runs in one that stays empty.
      const cwd = path.join(tfloHome(user?.env ?? {}), 'sandbox/empty');
      const made = user && (await mkdir(cwd, { recursive: true }).then(() => undefined, diskFailure));
      if (made) return made;
      const place = { cwd, worktree: cwd };
      return withNeeds({ ...place, model: models?.standard, isLoginCheck: true }, async (needs) => {
        const run: Processes['runTrusted'] = (spec) =>
          processes.runUntrusted(specWith(needs, { ...spec, ...place, kind: 'agent', isReadOnly: true }));
        const inside = { ...processes, runTrusted: run, runUntrusted: run };
        const result = await create({ ...options, processes: inside, checkFolder: cwd }).check();
        return failed(result) ? withAdvice(result, needs) : result;
      });
    },
    async run(task) {
      const { cwd, worktree, tier, writes, web } = task;
      const run = await withNeeds({ cwd, worktree, model: models?.[tier] }, async (own) => {
        const kept = await conversationNeeds(task, own).catch(diskFailure);
        if (failed(kept)) return kept;
        const needs = [{ mounts: taskMounts(task), web: web && agent.canBrowse }, ...own, kept];
        const denials: Denial[] = [];
        const runUntrusted: Processes['runUntrusted'] = async (spec) => {
          const result = await processes.runUntrusted(specWith(needs, { ...spec, isReadOnly: !writes }));
          denials.push(...(result.denials ?? []));
          return result;
        };
        const ran = await create({ ...options, processes: { ...processes, runUntrusted } }).run(task);
        return withSandboxOutcome(ran, denials, needs, user?.env);
      });
      return failed(run) ? { usage: {}, failure: run } : run;
    },
  };
}

async function conversationNeeds(
  { conversation }: Pick<AgentTask, 'conversation'>,
  needs: readonly Needs[],
): Promise<Needs> {
  const records = needs.find((each) => each.records)?.records;
  if (!conversation || !records) return {};
  await keepOnlyRecords(conversation.folder, records, conversation.id);
  return { mounts: [{ kind: 'write', path: records.folder, source: conversation.folder }] };
}

function specWith(needs: readonly Needs[], spec: UntrustedSpec): UntrustedSpec {
  const all = [...needs, spec.access ?? {}];
  const variables = needs.flatMap((each) => Object.entries(each.variables ?? {}));
  return {
    ...spec,
    env: { ...Object.fromEntries(variables), ...spec.env },
    access: {
      mounts: all.flatMap((each) => each.mounts ?? []),
      hosts: all.flatMap((each) => each.hosts ?? []),
      env: all.flatMap((each) => each.env ?? []),
      programs: all.flatMap((each) => each.programs ?? []),
      web: all.some((each) => each.web),
    },
  };
}

/** Artifacts name each other by the paths that people see, which lead through links in the checkout. */
function taskMounts({ artifacts, readable, schemaFile, scratch, writes, logFile }: AgentTask): Mount[] {
  const shown = [...(artifacts === undefined ? [] : [artifacts]), ...readable, schemaFile];
  const mounts = [...shown, ...shown.map(withUserFacingPaths)].map(readOnly);
  // The logs hold the other steps' conversations, which the reviewer must not see.
  const logs = path.dirname(logFile);
  if (artifacts !== undefined && path.dirname(logs) === path.resolve(artifacts))
    mounts.push({ kind: 'hidden', path: logs });
  return writes && scratch !== undefined ? [...mounts, { kind: 'write', path: scratch }] : mounts;
}
