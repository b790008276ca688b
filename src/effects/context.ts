import type { Effect, EffectOf } from '../model/effect.ts';
import type { EffectResult } from '../model/event.ts';
import type { Result } from '../model/failure.ts';
import type { Scope } from '../model/ports/processes.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import type { Usage } from '../model/usage.ts';
import type { Artifacts } from '../store/artifacts.ts';

export interface EffectContext {
  services: Services;
  /** As it was when the effect began. */
  state: State;
  /** The same for every run of one effect, however often it is interrupted. */
  effectId: string;
  scope: Scope;
  artifacts: Artifacts;
  emit: (report: EffectResult) => Promise<void>;
  onActivity: (text: string) => void;
  /** All that its agent has spent so far. */
  onUsage?: (usage: Usage) => void;
  /** For what the person must see, though it is no transition. */
  notify: (text: string) => void;
}

/** An effect may have happened before a crash without being recorded, so each one looks before it acts. */
export type EffectHandler<Kind extends Effect['kind'] = Effect['kind']> = (
  context: EffectContext,
  effect: EffectOf<Kind>,
) => Promise<Result<EffectResult>>;
