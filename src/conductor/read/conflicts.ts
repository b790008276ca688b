// Finds out whether a pull request of tflo's has come to conflict with its base. The answer is reused until the
// head or the base moves.
import { findConflicts } from '../../effects/base/conflicts.ts';
import { refuseUnacceptedChanges } from '../../isolation/git-config-guard.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Pull } from '../../model/ports/pulls.ts';
import type { Published } from '../../model/published.ts';
import { isActive } from '../../model/run.ts';
import { isManual, type Settings } from '../../model/settings.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { newRandomId } from '../../support/process-tags.ts';
import type { SubjectRecord } from '../decide/ledger.ts';
import type { ReadContext } from './context.ts';

type Conflicts = NonNullable<SubjectRecord['version']>['conflicts'];

const maxFilesKept = 20;

/** Each trial merge needs a worktree, so they take turns. */
const inTurn = oneAtATime();

/** Resolving costs an agent's work, so the conductor does it only if it may start work or merge by itself. */
export function resolvesConflictsOf(
  settings: Settings,
  published: Published | undefined,
): published is Published {
  const { dispatch, merge } = settings.conductor;
  if (!published || !(dispatch || merge)) return false;
  return !published.state.isUnproven && !isManual(settings, published.state.work.playbook);
}

interface Sources {
  published: Published | undefined;
  known: SubjectRecord['version'];
  tipOf: (branch: string) => Promise<Result<string>>;
}

export async function readConflicts(
  { project, services }: ReadContext,
  pull: Pull,
  { published, known, tipOf }: Sources,
): Promise<Result<Conflicts>> {
  if (!resolvesConflictsOf(services.settings, published) || isActive(published.last)) return undefined;
  const tip = await tipOf(pull.base);
  // A stack's base is deleted once it is merged, and the restack then deals with any conflict.
  if (failed(tip)) return tip.kind === 'missing' ? undefined : tip;
  if (known?.head === pull.head && known.conflicts?.tip === tip) return known.conflicts;
  const holder = newRandomId();
  const scope = { processTag: holder, signal: project.host.signal };
  const files =
    // A trial merge runs no hook, but its checkout would run a filter that someone planted in git's config.
    (await refuseUnacceptedChanges(services, (name) => name.startsWith('config '))) ??
    (await inTurn(() => findConflicts(services, pull.head, tip, { holder, scope })));
  return failed(files) ? files : { tip, files: files.slice(0, maxFilesKept) };
}
