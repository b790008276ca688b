// Builds the message for each page that the panel can show, and for its menu.
import { followHistory } from '../../api/use-cases/history.ts';
import { ticketDetails } from '../../api/use-cases/ticket-details.ts';
import type {
  PageTarget,
  PanelFeed,
  PanelMenu,
  TicketTarget,
  ToPanel,
} from '../../api/views/panel-messages.ts';
import { channels, type Channel, type Message } from '../../model/channels.ts';
import { failed } from '../../model/failure.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine, plain } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { failureText, inEditorWords } from '../advice.ts';
import { describeSettings, oldSettingsNote, stateSentences, stateWords } from '../conductor-wording.ts';
import { safeAddress } from '../sanitize.ts';
import { appliesTo } from '../ticket-actions.ts';
import { stateText } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { panelOverview } from './overview.ts';
import { panelProof } from './proof.ts';
import { panelTicket } from './ticket.ts';

const problemPage = (title: string, message: string): ToPanel => ({
  type: 'nothing',
  title,
  message: plain(message),
  offers: [],
});

export class Pages {
  #history: { dir: string; followed: ReturnType<typeof followHistory> } | undefined;

  constructor(private readonly workspace: Workspace) {}

  menu(): PanelMenu {
    const { tickets, projects } = this.workspace;
    return {
      tickets: tickets.map(({ folder, ticket, target }) => {
        const name = oneLine(`${projects.length > 1 ? `${folder.name}: ` : ''}${formatId(ticket.id)}`);
        // The state comes before the title, which a narrow list cuts off.
        const label = `${name} · ${stateText(ticket)} · ${oneLine(ticket.title, 50)}`;
        return { target, name, label, isAsking: appliesTo.answer(ticket) };
      }),
      folders: projects.map(({ path, name }) => ({ path, name })),
    };
  }

  folderOf({ folder }: PageTarget): Folder | undefined {
    return this.workspace.projects.find(({ path }) => path === folder);
  }

  async messageFor(target: PageTarget | undefined): Promise<ToPanel> {
    if (!target) return this.#emptyPage();
    const folder = this.folderOf(target);
    if (!folder)
      return problemPage(
        'No such project',
        `${target.folder} is not open in this window, or does not use tflo.`,
      );
    if ('channel' in target) return { type: 'feed', feed: panelFeed(folder, target.channel) };
    return 'id' in target ? this.#ticketPage(target) : this.#overviewPage(folder);
  }

  #emptyPage(): ToPanel {
    const isSetUp = this.workspace.projects.length > 0;
    return {
      type: 'nothing',
      title: 'No ticket has been started here yet',
      message:
        'Once one is, this page shows what tflo is doing, what it needs from you, and the proof of its change.',
      offers: [isSetUp ? 'start' : 'setup', 'demo'],
    };
  }

  async #ticketPage(target: TicketTarget): Promise<ToPanel> {
    const title = `${oneLine(formatId(target.id))} cannot be shown`;
    const found = this.workspace.find(target);
    if (!found?.folder.project)
      return problemPage(title, "It is not among this window's active or recent tickets.");
    const details = await ticketDetails(found.folder.project, target.id);
    if (failed(details)) return problemPage(title, failureText(details));
    const ticket = panelTicket(target.folder, found.ticket, details.latest);
    return {
      type: 'ticket',
      ticket: { ...ticket, proof: details.proof && panelProof(details.proof, found.ticket) },
    };
  }

  async #overviewPage(folder: Folder): Promise<ToPanel> {
    const title = 'The overview cannot be shown';
    const { project, settingsProblem } = folder;
    if (!project) return problemPage(title, settingsProblem ? failureText(settingsProblem) : '');
    const { dir } = project.layout;
    if (this.#history?.dir !== dir) this.#history = { dir, followed: followHistory(project) };
    const history = await this.#history.followed.read();
    return failed(history)
      ? problemPage(title, failureText(history))
      : { type: 'overview', overview: panelOverview(folder, history) };
  }
}

const dayMs = 24 * 3_600_000;

/** Returns the message's link only if it is a web page, because messages may come from other machines. */
export function linkOf(message: Message | undefined): URL | undefined {
  const url = safeAddress(message?.url ?? '');
  return url?.protocol === 'file:' ? undefined : url;
}

/** Converts one of the conductor's channels into the data of the Channels page. */
export function panelFeed(folder: Folder, channel: Channel, nowMs = Date.now()): PanelFeed {
  const { conductor } = folder;
  const { state } = conductor;
  const notes = [
    state === 'elsewhere' && stateSentences[state],
    describeSettings(folder),
    oldSettingsNote(folder),
  ];
  return {
    target: { folder: folder.path, channel },
    project: folder.name,
    state: stateWords[state],
    notes: notes.flatMap((note) => note || []),
    action: state === 'off' ? 'conduct' : state === 'here' ? 'stopConducting' : undefined,
    tabs: channels.map((each) => ({
      channel: each,
      count: conductor.messagesIn(each).length,
      escalations: conductor
        .messagesIn(each)
        .filter(({ isEscalation, at }) => isEscalation && nowMs - Date.parse(at) < dayMs).length,
    })),
    messages: conductor.messagesIn(channel).map((message) => ({
      key: message.key,
      at: message.at,
      text: inEditorWords(redact(plain(message.text))),
      isEscalation: message.isEscalation === true,
      site: linkOf(message)?.host,
    })),
  };
}
