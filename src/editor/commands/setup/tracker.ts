import { failed } from '../../../model/failure.ts';
import { failureText } from '../../palette.ts';
import { tryGitHub } from './github.ts';
import type { Step } from './steps.ts';
import { tryTrello } from './trello.ts';

const trackers = [
  {
    value: 'local',
    icon: 'folder',
    label: 'Local board',
    description: 'Markdown files in tickets/; needs no account',
  },
  { value: 'trello', icon: 'project', label: 'Trello', description: 'cards on one of your boards' },
  {
    value: 'github',
    icon: 'github',
    label: 'GitHub Issues',
    description: "this repository's issues, with a label for each list",
  },
] as const;

const maxTitleLength = 200;

export const trackerStep: Step = {
  title: 'Tracker',
  async ask(setting) {
    const { wizard, answers, findings, project } = setting;
    let problem: string | undefined;
    for (;;) {
      const current = answers.tracker ?? (findings.proposal.tracker ?? project.settings.tracker).kind;
      const options = trackers.map((each) => ({
        ...each,
        ...(each.value === current && { isCurrent: true, problem }),
      }));
      const chosen = await wizard.pick('Where are the tickets?', options);
      if (failed(chosen)) return chosen;
      answers.tracker = chosen.value;
      wizard.wait('Looking for a login…');
      const tried = await Promise.all([
        chosen.value === 'trello' ? tryTrello(setting) : undefined,
        tryGitHub(setting),
      ]);
      const failure = tried.find(failed);
      if (!failure) return undefined;
      problem = failureText(failure);
    }
  },
};

export const firstTicketStep: Step = {
  title: 'First ticket',
  applies: ({ answers, hasLocalTickets }) => answers.tracker === 'local' && !hasLocalTickets,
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
