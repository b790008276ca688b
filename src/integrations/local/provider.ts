// The local board as a tracker: one Markdown file for each ticket, in the project's tickets/ folder.
import path from 'node:path';
import { failed } from '../../model/failure.ts';
import { ticketsFolder } from '../../model/project.ts';
import type { Provider, ProviderContext } from '../../model/provider.ts';
import { localSource, type Person } from '../../model/ticket.ts';
import { textRules } from './text-rules.ts';

export const local: Provider = {
  kind: localSource,
  name: 'the local board',
  text: textRules,
  tracker: {
    choice: {
      label: 'Local board',
      description: 'Markdown files in tickets/; needs no account',
      icon: 'folder',
      terminalLabel: 'Markdown files in tickets/',
    },
    idPattern: /\d+/,
    folder: ticketsFolder,
    isAvailable: () => true,
    async open(context) {
      const { folder, settings, layout } = context.project;
      const [{ createLocalTracker }, me] = await Promise.all([import('./tracker.ts'), findGitUser(context)]);
      return createLocalTracker({
        dir: path.join(folder, ticketsFolder),
        lists: settings.tracker.lists,
        me,
        lockDir: layout.lock('local-board'),
      });
    },
  },
};

/** On the local board, "me" is git's user. The board can still be read if git has no user. */
async function findGitUser({ git }: ProviderContext): Promise<Person> {
  const opened = await git();
  const identity = failed(opened) ? opened : await opened.repository.identity();
  if (failed(identity)) return { id: 'me', name: 'me' };
  const { name, email } = identity;
  return { id: email, name, aliases: ['me', email, email.replace(/^\d+\+|@.*/g, '')] };
}
