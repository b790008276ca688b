// The steps that ask where the tickets are, and for a first ticket on an empty local board.
import { findTracker, trackerProviders } from '../../../integrations/providers.ts';
import { failed } from '../../../model/failure.ts';
import { failureText } from '../../advice.ts';
import { tryListingBoards } from './board.ts';
import { tryExistingTokens } from './sign-in.ts';
import type { Step } from './steps.ts';

const maxTitleLength = 200;

export const trackerStep: Step = {
  title: 'Tracker',
  async ask(state) {
    const { wizard, answers, findings, project } = state;
    let problem: string | undefined;
    for (;;) {
      const current = answers.tracker ?? (findings.proposal.tracker ?? project.settings.tracker).kind;
      const options = trackerProviders().map((provider) => ({
        ...provider.tracker.choice,
        value: provider,
        ...(provider.kind === current && { isCurrent: true, problem }),
      }));
      const chosen = await wizard.pick('Where are the tickets?', options);
      if (failed(chosen)) return chosen;
      answers.tracker = chosen.value.kind;
      wizard.wait('Looking for a login…');
      const tried = await Promise.all([tryListingBoards(state, chosen.value), tryExistingTokens(state)]);
      const failure = tried.find(failed);
      if (!failure) return undefined;
      problem = failureText(failure);
    }
  },
};

export const firstTicketStep: Step = {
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
    if (failed(title)) return title;
    answers.firstTicket = title;
    return undefined;
  },
};
