// Opens the project's git repository with the settings and the forge's token.
import type { GitContext, GitOptions } from '../../integrations/git/context.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { GitAccess, Processes, UntrustedSpec } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';
import type { TokenFinder } from '../../model/provider.ts';
import type { Git } from '../../model/services.ts';
import { checksOf } from '../../model/settings.ts';
import { diskFailure } from '../../support/files.ts';
import { memoize } from '../../support/memoize.ts';
import { tfloHome } from '../../support/paths.ts';
import { minutesToMs } from '../../support/time.ts';
import { findGitCredential } from './providers.ts';

export async function gitFor(
  project: Project,
  processes: Processes,
  findToken: TokenFinder = () => Promise.resolve(undefined),
): Promise<Result<Git>> {
  const { openGit } = await import('../../integrations/git/open.ts');
  return openGit({
    ...gitOptionsFor(project, processes),
    credential: (remote) => findGitCredential(remote, project.host.env, findToken),
  });
}

export function gitOptionsFor({ folder, host, settings, layout }: Project, processes: Processes): GitOptions {
  return {
    folder,
    env: host.env,
    home: tfloHome(host.env),
    processes,
    setup: settings.setup,
    setupTimeoutMs: minutesToMs(settings.limits.setupMinutes),
    base: settings.base,
    copy: settings.copy,
    neverCommit: [layout.dir],
    reports: checksOf(settings).flatMap(({ report }) => report ?? []),
    notify: (text) => notify(host, text),
  };
}

/** Returns the function that prepares git for each sandboxed process. It opens the repository on first use. */
export function gitInSandbox(options: () => GitOptions): (spec: UntrustedSpec) => Promise<Result<GitAccess>> {
  const contexts = memoize<GitContext>();
  return async (spec) => {
    const [{ openContext }, { gitAccess }] = await Promise.all([
      import('../../integrations/git/open.ts'),
      import('../../integrations/git/sandbox/access.ts'),
    ]);
    const context = await contexts('', () => openContext(options()).catch(diskFailure));
    return failed(context) ? context : gitAccess(context, spec);
  };
}

/** A journal names commands to run and branches to push, so one that came with a clone is not trusted. */
export async function refuseTrackedJournals({ layout }: Project, git: Result<Git>): Promise<Result> {
  if (failed(git) || !(await git.repository.tracks(layout.tickets))) return undefined;
  return failure(
    'settings',
    `Files in ${layout.tickets} are tracked in git, and tflo acts on no journal that is.`,
    `If they are yours, untrack them with \`git rm -r --cached "${layout.tickets}"\`. If they came with the repository, delete them.`,
  );
}
