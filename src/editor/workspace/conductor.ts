// One project's conductor: what any process last saved, and the run that this window has.
import { readSavedConductor } from '../../api/queries.ts';
import type { Channel, PostedMessage } from '../../model/channels.ts';
import type { ConductorView, PassView } from '../../model/conductor-views.ts';
import type { Project } from '../../model/project.ts';
import type { Settings } from '../../model/settings.ts';

export type ConductorState = 'off' | 'here' | 'stopping' | 'elsewhere';

export class Conductor {
  saved: ConductorView | undefined;
  /** This window's last look, which is not saved where the conductor has never run. */
  looked: PassView | undefined;
  /** Set while this window conducts. `settings` are those that the run began with. */
  own: { controller: AbortController; settings: Settings | undefined } | undefined;
  /** Whether git's remote leads to a forge. That is asked only once the view is shown. */
  isForgeFound: boolean | undefined;
  #stamp = '';

  async read(project: Project): Promise<void> {
    const latest = await readSavedConductor(project, this.#stamp);
    if (latest) [this.saved, this.#stamp] = [latest.saved, latest.stamp];
  }

  get state(): ConductorState {
    if (this.own) return this.own.controller.signal.aborted ? 'stopping' : 'here';
    return this.saved?.isConducting ? 'elsewhere' : 'off';
  }

  get pass(): PassView | undefined {
    const [saved, looked] = [this.saved?.pass, this.looked];
    return looked && (!saved || looked.at > saved.at) ? looked : saved;
  }

  /** Oldest first. */
  messagesIn(channel: Channel): PostedMessage[] {
    return this.saved?.channels[channel] ?? [];
  }
}
