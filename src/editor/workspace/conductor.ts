// The state of one project's conductor: what any process last saved, and whether it runs in this window.
import { readSavedConductor } from '../../api/queries.ts';
import type { Channel, PostedMessage } from '../../model/channels.ts';
import type { ConductorView, PassView } from '../../model/conductor-views.ts';
import type { Project } from '../../model/project.ts';
import type { Settings } from '../../model/settings.ts';

export type ConductorState = 'off' | 'here' | 'stopping' | 'elsewhere';

export class Conductor {
  saved: ConductorView | undefined;
  /** This window's last preview of a pass. It is not saved in a project where the conductor has never run. */
  previewed: PassView | undefined;
  /** Set while this window conducts. `settings` are those that the conductor started with. */
  own: { controller: AbortController; settings: Settings | undefined } | undefined;
  /** Whether git's remote is a forge. This is checked only once the Pull requests view is shown. */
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
    const [saved, previewed] = [this.saved?.pass, this.previewed];
    return previewed && (!saved || previewed.at > saved.at) ? previewed : saved;
  }

  /** Returns the messages, oldest first. */
  messagesIn(channel: Channel): PostedMessage[] {
    return this.saved?.channels[channel] ?? [];
  }
}
