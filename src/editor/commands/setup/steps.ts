// The state that Set Up's steps share, and the loop that asks them in order.
import type { Choices, Findings } from '../../../api/onboarding.ts';
import { cancelled, failed, type Failure, type Result } from '../../../model/failure.ts';
import type { ListNames } from '../../../model/lists.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Project } from '../../../model/project.ts';
import type { BoardChoice } from '../../../model/provider.ts';
import { back, type Wizard } from './wizard.ts';

/** Nothing here is written or stored before the last step is answered. */
export interface Answers extends Pick<Choices, 'agent' | 'checks' | 'personas' | 'conductor'> {
  /** The chosen tracker's kind. */
  tracker?: string;
  /** By kind, so that going back and trying another tracker loses no answer. */
  providers: Record<string, ProviderAnswers>;
  firstTicket?: string;
  /** This is false for a project without tests. */
  testCommand?: string | false;
}

interface ProviderAnswers {
  /** Whether Set Up must ask for a login. Undefined until the existing login has been tried. */
  needsLogin?: boolean;
  /** Why the existing login does not work. */
  problem?: Failure;
  /** The secrets that the user typed, by variable. An undefined value deletes a stored secret. */
  secrets?: Environment;
  boards?: BoardChoice[];
  board?: string;
  lists?: ListNames;
}

export interface SetupState {
  wizard: Wizard;
  project: Project;
  detected: Findings;
  hasLocalTickets: boolean;
  answers: Answers;
}

export interface SetupStep {
  title: string;
  applies?: (state: SetupState) => boolean;
  /** The answers that it returns replace those in the state. */
  ask: (state: SetupState) => Promise<Result<Partial<Answers> | undefined>>;
}

export function answersFor({ answers }: SetupState, kind: string): ProviderAnswers {
  return (answers.providers[kind] ??= {});
}

export async function askSteps(steps: SetupStep[], state: SetupState): Promise<Result> {
  const { wizard } = state;
  const applies = (step: SetupStep) => step.applies?.(state) ?? true;
  const answered: SetupStep[] = [];
  for (;;) {
    const last = answered.at(-1);
    const [step, ...rest] = steps.slice(last ? steps.indexOf(last) + 1 : 0).filter(applies);
    if (wizard.signal.aborted) return cancelled();
    if (!step) return undefined;
    wizard.header = {
      title: `Set Up tflo: ${step.title}`,
      // The first step shows no count, because its answer decides how many steps there are.
      step: last && answered.length + 1,
      totalSteps: last && answered.length + 1 + rest.length,
      canGoBack: last !== undefined,
    };
    const result = await step.ask(state);
    if (!failed(result)) {
      Object.assign(state.answers, result);
      answered.push(step);
    } else if (result === back) answered.pop();
    else return result;
  }
}
