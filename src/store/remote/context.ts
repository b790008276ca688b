import { markerHere } from '../../api/wiring/processes.ts';
import type { EffectContext } from '../../effects/context.ts';
import { notify } from '../../model/host.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { State } from '../../model/state.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine } from '../../support/text.ts';
import { artifactsIn } from '../artifacts.ts';

/** For using the lifecycle's ways with worktrees outside any effect. Nothing is journalled. */
export function contextFor(project: Project, services: Services, state: State): EffectContext {
  const { layout, host } = project;
  const { id, marker } = state.work;
  return {
    services,
    state,
    effectId: 'sharing',
    scope: { marker: `${markerHere(project, marker)}/sharing`, signal: host.signal },
    artifacts: artifactsIn(layout.ticket(id)),
    emit: () => Promise.resolve(),
    onActivity: (text) => host.onProgress({ kind: 'activity', id, text: oneLine(redact(text)) }),
    notify: (text) => notify(host, text),
  };
}
