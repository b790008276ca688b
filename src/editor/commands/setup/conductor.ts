// Enter alone turns nothing on, and keeps what tflo.json has.
import { failed } from '../../../model/failure.ts';
import { conductorSwitches } from '../../../onboarding/init.ts';
import type { Step } from './steps.ts';

const questions = {
  dispatch: {
    title: 'Starting work',
    question: 'May the conductor start work on new issues by itself?',
    no: 'it starts only what a writer labels',
    yes: "it triages writers' new issues, and has your agent work on them",
  },
  merge: {
    title: 'Merging',
    question: 'May the conductor merge pull requests?',
    no: 'you merge them',
    yes: 'those that a writer approved and whose checks pass',
  },
};

const wantedStep: Step = {
  title: 'Conductor',
  applies: ({ findings }) => findings.conductor === undefined,
  async ask({ wizard, answers }) {
    const chosen = await wizard.pick(
      'Set up the conductor, which carries issues to a merge by their labels?',
      [
        { label: 'No conductor', description: 'you start each ticket', value: false },
        {
          label: 'Set up the conductor',
          description: 'creates its labels; two more questions',
          value: true,
          isCurrent: answers.conductor !== undefined,
        },
      ],
    );
    if (failed(chosen)) return chosen;
    answers.conductor = chosen.value ? { ...answers.conductor } : undefined;
    return undefined;
  },
};

const switchSteps = conductorSwitches.map((key): Step => {
  const { title, question, no, yes } = questions[key];
  return {
    title,
    applies: ({ answers }) => answers.conductor !== undefined,
    async ask({ wizard, answers }) {
      const chosen = await wizard.pick(question, [
        { label: 'No', description: no, value: false },
        { label: 'Yes', description: yes, value: true, isCurrent: answers.conductor?.[key] },
      ]);
      if (failed(chosen)) return chosen;
      answers.conductor = { ...answers.conductor, [key]: chosen.value };
      return undefined;
    },
  };
});

export const conductorSteps = [wantedStep, ...switchSteps];
