// The steps that ask how tickets are worked on: the agent, the checks, the personas and the conductor.
import { conductorSwitches } from '../../../api/onboarding.ts';
import { isKnownAgent, knownAgents } from '../../../model/agents.ts';
import { failed } from '../../../model/failure.ts';
import type { Answers, SetupState, Step } from './steps.ts';
import type { Option } from './wizard.ts';

const agentStep: Step = {
  title: 'Agent',
  async ask({ wizard, project, findings: { agents, proposal }, answers }) {
    const configured = (proposal.agent ?? project.settings.agent).kind;
    const options: Option<Answers['agent']>[] = agents.map((kind) => ({
      label: kind === 'manual' ? 'Manual' : knownAgents[kind].name,
      description:
        kind === 'manual' ? 'you make the change; tflo proves and publishes it' : 'found on this machine',
      icon: kind === 'manual' ? 'person' : 'hubot',
      value: { kind },
      isCurrent: kind === (answers.agent?.kind ?? configured),
    }));
    if (!agents.some((kind) => kind === configured))
      options.unshift({
        label: `Keep "${configured}"`,
        description: isKnownAgent(configured) ? 'as in tflo.json, but not found on PATH' : 'as in tflo.json',
        icon: 'json',
        value: undefined,
        isCurrent: answers.agent === undefined,
      });
    const question =
      agents.length > 1 || !proposal.agent
        ? 'Who implements the tickets?'
        : 'No coding agent was found. Install one and run Set Up again, or work by hand.';
    const chosen = await wizard.pick(question, options);
    if (failed(chosen)) return chosen;
    answers.agent = chosen.value;
    return undefined;
  },
};

function newChecks({ project, findings }: SetupState) {
  return Object.entries(findings.proposal.checks ?? {}).filter(
    ([name]) => !(name in project.settings.checks),
  );
}

const checksStep: Step = {
  title: 'Checks',
  applies: (state) => newChecks(state).length > 0,
  async ask(state) {
    const { wizard, answers } = state;
    const options = newChecks(state).map(([name, check]) => ({
      label: name,
      description: typeof check === 'string' ? check : check.run,
      value: [name, check] as const,
      isCurrent: !answers.checks || name in answers.checks,
    }));
    const kept = await wizard.tick('Which checks must a change pass?', options);
    if (failed(kept)) return kept;
    answers.checks = Object.fromEntries(kept);
    return undefined;
  },
};

const testStep: Step = {
  title: 'Tests',
  applies: ({ findings: { proposal }, answers }) =>
    proposal.checks !== undefined && (answers.checks ?? proposal.checks).test === undefined,
  async ask({ wizard, answers }) {
    const test = await wizard.text({
      prompt: 'Which command runs the tests? Without one, tflo cannot prove a change.',
      placeholder: 'make test',
      value: answers.test,
    });
    if (failed(test)) return test;
    answers.test = test;
    return undefined;
  },
};

/** None is ticked at first, so Enter adds none. */
const personasStep: Step = {
  title: 'Personas',
  applies: ({ findings }) => Object.keys(findings.personas).length > 0,
  async ask({ wizard, findings, answers }) {
    const options = Object.entries(findings.personas).map(([role, file]) => ({
      label: role,
      description: file,
      value: [role, file] as const,
      isCurrent: answers.personas?.[role] !== undefined,
    }));
    const ticked = await wizard.tick("Tick each BMAD persona to add to its role's prompt, or none", options);
    if (failed(ticked)) return ticked;
    answers.personas = Object.fromEntries(ticked);
    return undefined;
  },
};

const switchQuestions = {
  dispatch: {
    title: 'Starting work',
    question: 'May the conductor start work on new issues by itself?',
    no: 'it starts only what a collaborator labels',
    yes: "it triages collaborators' new issues, and has your agent work on them",
  },
  merge: {
    title: 'Merging',
    question: 'May the conductor merge pull requests?',
    no: 'you merge them',
    yes: 'those that a collaborator approved and whose checks pass',
  },
};

/** Enter alone turns nothing on, and keeps what tflo.json has. */
const conductorStep: Step = {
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
  const { title, question, no, yes } = switchQuestions[key];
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

export const workSteps = [agentStep, checksStep, testStep, personasStep, conductorStep, ...switchSteps];
