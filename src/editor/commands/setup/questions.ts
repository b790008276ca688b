// Set Up's questions, in the order in which they are asked. Those about a provider's login and boards are in
// sign-in.ts and board.ts.
import { conductorSwitches } from '../../../api/onboarding.ts';
import { findTracker, trackerProviders } from '../../../integrations/providers.ts';
import { isKnownAgent, knownAgents } from '../../../model/agents.ts';
import { failed } from '../../../model/failure.ts';
import { failureText } from '../../advice.ts';
import { boardSteps, tryListingBoards } from './board.ts';
import { signInSteps, tryExistingTokens } from './sign-in.ts';
import type { Answers, SetupState, SetupStep } from './steps.ts';
import type { Option } from './wizard.ts';

const maxTitleLength = 200;

const trackerStep: SetupStep = {
  title: 'Tracker',
  async ask(state) {
    const { wizard, answers, detected, project } = state;
    let problem: string | undefined;
    for (;;) {
      const current = answers.tracker ?? (detected.proposal.tracker ?? project.settings.tracker).kind;
      const options = trackerProviders().map((provider) => ({
        ...provider.tracker.choice,
        value: provider,
        ...(provider.kind === current && { isCurrent: true, problem }),
      }));
      const chosen = await wizard.pick('Where are the tickets?', options);
      if (failed(chosen)) return chosen;
      answers.tracker = chosen.value.kind;
      wizard.showBusy('Looking for a login…');
      const loginResults = await Promise.all([
        tryListingBoards(state, chosen.value),
        tryExistingTokens(state),
      ]);
      const failure = loginResults.find(failed);
      if (!failure) return undefined;
      problem = failureText(failure);
    }
  },
};

const firstTicketStep: SetupStep = {
  title: 'First ticket',
  applies: ({ answers, hasLocalTickets }) =>
    findTracker(answers.tracker)?.tracker.folder !== undefined && !hasLocalTickets,
  async ask({ wizard, answers }) {
    const title = await wizard.text({
      prompt: 'What should the first ticket ask for? Leave it empty to write one later.',
      placeholder: 'Add a --version flag',
      value: answers.firstTicket,
      check: (text) =>
        text.length > maxTitleLength
          ? `Keep the title to ${maxTitleLength} characters. The details go in its file.`
          : undefined,
    });
    return failed(title) ? title : { firstTicket: title };
  },
};

const agentStep: SetupStep = {
  title: 'Agent',
  async ask({ wizard, project, detected: { agents, proposal }, answers }) {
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
    return failed(chosen) ? chosen : { agent: chosen.value };
  },
};

function unconfiguredChecks({ project, detected }: SetupState) {
  return Object.entries(detected.proposal.checks ?? {}).filter(
    ([name]) => !(name in project.settings.checks),
  );
}

const checksStep: SetupStep = {
  title: 'Checks',
  applies: (state) => unconfiguredChecks(state).length > 0,
  async ask(state) {
    const { wizard, answers } = state;
    const options = unconfiguredChecks(state).map(([name, check]) => ({
      label: name,
      description: typeof check === 'object' ? check.run : String(check),
      value: [name, check] as const,
      isCurrent: !answers.checks || name in answers.checks,
    }));
    const kept = await wizard.pickMany('Which checks must a change pass?', options);
    return failed(kept) ? kept : { checks: Object.fromEntries(kept) };
  },
};

const testStep: SetupStep = {
  title: 'Tests',
  applies: ({ detected: { proposal }, answers }) =>
    proposal.checks !== undefined && (answers.checks ?? proposal.checks).test === undefined,
  async ask({ wizard, answers: { testCommand } }) {
    const hasTests = await wizard.pick('No test command was found. Does the project have tests?', [
      { label: 'Yes', description: 'I will type the command', value: true, isCurrent: Boolean(testCommand) },
      {
        label: 'No',
        description: 'each pull request will say so',
        value: false,
        isCurrent: testCommand === false,
      },
    ]);
    if (failed(hasTests)) return hasTests;
    if (!hasTests.value) return { testCommand: false };
    const test = await wizard.text({
      prompt: 'Which command runs the tests?',
      placeholder: 'make test',
      value: testCommand || undefined,
    });
    return failed(test) ? test : { testCommand: test };
  },
};

/** A persona is an agent prompt from the BMAD method that the project has. None is ticked at first. */
const personasStep: SetupStep = {
  title: 'Personas',
  applies: ({ detected }) => Object.keys(detected.personas).length > 0,
  async ask({ wizard, detected, answers }) {
    const options = Object.entries(detected.personas).map(([role, file]) => ({
      label: role,
      description: file,
      value: [role, file] as const,
      isCurrent: answers.personas?.[role] !== undefined,
    }));
    const ticked = await wizard.pickMany(
      "Tick each BMAD persona to add to its role's prompt, or none",
      options,
    );
    return failed(ticked) ? ticked : { personas: Object.fromEntries(ticked) };
  },
};

/** The questions for the conductor's two on/off settings. */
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

/** It is asked only if tflo.json has no conductor, and Enter alone declines. */
const conductorStep: SetupStep = {
  title: 'Conductor',
  applies: ({ detected }) => detected.conductor === undefined,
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
    return failed(chosen) ? chosen : { conductor: chosen.value ? { ...answers.conductor } : undefined };
  },
};

const switchSteps = conductorSwitches.map((key): SetupStep => {
  const { title, question, no, yes } = switchQuestions[key];
  return {
    title,
    applies: ({ answers }) => answers.conductor !== undefined,
    async ask({ wizard, answers }) {
      const chosen = await wizard.pick(question, [
        { label: 'No', description: no, value: false },
        { label: 'Yes', description: yes, value: true, isCurrent: answers.conductor?.[key] },
      ]);
      return failed(chosen) ? chosen : { conductor: { ...answers.conductor, [key]: chosen.value } };
    },
  };
});

export const steps = [
  trackerStep,
  ...trackerProviders().flatMap(boardSteps),
  firstTicketStep,
  ...signInSteps,
  agentStep,
  checksStep,
  testStep,
  personasStep,
  conductorStep,
  ...switchSteps,
];
