// The panel's tabs and pickers, and the banner that points to other tickets' questions.
import { Fragment } from 'preact';
import type { PageTarget, PanelMenu } from '../src/api/views/panel-messages.ts';
import { Icon, Link, Select } from './controls.tsx';
import { keyOf, savedState, send } from './extension.ts';

const show = (target: PageTarget | undefined) => send({ type: 'show', target });

export function Navigation({ menu, target }: { menu: PanelMenu; target: PageTarget | undefined }) {
  const { tickets, folders } = menu;
  const folder = (folders.find(({ path }) => path === target?.folder) ?? folders[0])?.path ?? '';
  const findTicket = (key: string) => tickets.find((each) => keyOf(each.target) === key)?.target;
  const lastTicket = savedState().ticket;
  const current = !target || 'id' in target ? 'Tickets' : 'channel' in target ? 'Channels' : 'Overview';
  const pages: [string, PageTarget | undefined][] = [
    ['Tickets', lastTicket && findTicket(keyOf(lastTicket))],
    ['Overview', { folder, page: 'overview' }],
    ['Channels', { folder, channel: 'engineering' }],
  ];
  return (
    <nav class="pages" aria-label="Pages">
      <div class="tabs">
        {pages.map(([name, leadsTo]) => (
          <button
            key={name}
            type="button"
            aria-current={name === current && 'page'}
            onClick={() => show(leadsTo)}
          >
            {name}
          </button>
        ))}
      </div>
      {current === 'Tickets' && tickets.length > 0 && (
        <Select
          label="Ticket"
          value={target && 'id' in target ? keyOf(target) : ''}
          onChange={(key) => show(findTicket(key))}
        >
          {tickets.map((each) => (
            <option key={keyOf(each.target)} value={keyOf(each.target)}>
              {each.label}
            </option>
          ))}
        </Select>
      )}
      {current !== 'Tickets' && target && folders.length > 1 && (
        <Select label="Folder" value={folder} onChange={(path) => show({ ...target, folder: path })}>
          {folders.map(({ path, name }) => (
            <option key={path} value={path}>
              {name}
            </option>
          ))}
        </Select>
      )}
    </nav>
  );
}

/** Links to the other tickets that need an answer, on every page. */
export function QuestionsElsewhere({ menu, target }: { menu: PanelMenu; target: PageTarget | undefined }) {
  const shown = target && 'id' in target && keyOf(target);
  const asking = menu.tickets.filter((each) => each.isAsking && keyOf(each.target) !== shown);
  if (asking.length === 0) return null;
  return (
    <div class="banner elsewhere asking">
      <Icon name="question" />
      <p>
        {asking.length === 1 ? 'A ticket needs' : `${asking.length} tickets need`} your answer.{' '}
        {asking.map((each, index) => (
          <Fragment key={keyOf(each.target)}>
            {index > 0 && ', '}
            <Link onClick={() => show(each.target)}>Go to {each.name}</Link>
          </Fragment>
        ))}
      </p>
    </div>
  );
}
