// What Set Up's steps share, and the walk through them.
import { cancelled, type Failure, type Result } from '../../../model/failure.ts';
import type { ListNames } from '../../../model/lists.ts';
import type { Project } from '../../../model/project.ts';
import type { Choices, Findings } from '../../../onboarding/init.ts';
import { back, type Wizard } from './wizard.ts';

/** Nothing here is written or stored before the last step is answered. */
export interface Answers extends Pick<Choices, 'agent' | 'checks' | 'personas' | 'conductor'> {
  tracker?: NonNullable<Choices['tracker']>['kind'];
  trello: {
    needsLogin?: boolean;
    key?: string;
    token?: string;
    boards?: { id: string; shortLink: string; name: string }[];
    board?: string;
    lists?: ListNames;
  };
  gitHub: {
    /** Why the login that there is will not do. */
    problem?: Failure;
    /** Whether the editor's own login would be used, as neither the environment nor `gh` has one. */
    needsLogin?: boolean;
    login?: { way: 'sign-in' | 'paste'; token: string };
  };
  firstTicket?: string;
  test?: string;
}

export interface Setting {
  wizard: Wizard;
  project: Project;
  findings: Findings;
  hasLocalTickets: boolean;
  answers: Answers;
}

export interface Step {
  title: string;
  applies?: (setting: Setting) => boolean;
  ask: (setting: Setting) => Promise<Result>;
}

export async function walk(steps: Step[], setting: Setting): Promise<Result> {
  const { wizard } = setting;
  const applies = (step: Step) => step.applies?.(setting) ?? true;
  const answered: Step[] = [];
  for (;;) {
    const last = answered.at(-1);
    const [step, ...rest] = steps.slice(last ? steps.indexOf(last) + 1 : 0).filter(applies);
    if (wizard.signal.aborted) return cancelled();
    if (!step) return undefined;
    wizard.place = {
      title: `Set Up tflo: ${step.title}`,
      // The first answer decides how many there are.
      step: last && answered.length + 1,
      totalSteps: last && answered.length + 1 + rest.length,
      canGoBack: last !== undefined,
    };
    const problem = await step.ask(setting);
    if (problem === back) answered.pop();
    else if (problem) return problem;
    else answered.push(step);
  }
}
