import {
  addCardMember,
  createCardAttachment,
  createCardComment,
  removeCardMember,
  updateCard,
  updateCardCheckItem,
  updateCardComment,
} from 'trello.js/cards';
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { Person } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { splitMarker, withMarker } from './comment-text.ts';
import { webAddress } from './connection.ts';
import { backOff, type Call } from './http.ts';
import { checkItemsOf } from './mapping.ts';
import { fetchCard, fetchComments, isWrittenBy } from './reads.ts';
import type { TrelloCard } from './schemas.ts';
import { ask, type Endpoint } from './transport.ts';

/** Looks at a card, and gives the requests that are still needed. */
export type Plan = (call: Call, id: string) => Promise<Result<Endpoint[]>>;

const maxAttachmentNameLength = 256;

/**
 * A write that fails may have been applied with its reply lost, or been overtaken by somebody else's. So it
 * is never simply sent again: the card is looked at afresh, and only what is still needed is sent.
 */
export async function carryOut(call: Call, id: string, plan: Plan): Promise<Result> {
  let problem: Result;
  for (let retry = 0; ; retry++) {
    const needed = await plan(call, id);
    if (failed(needed)) return needed;
    if (needed.length === 0) return undefined;
    if (problem?.kind === 'refused') return problem;
    problem = await sendAll(call, needed);
    if (!problem || problem.kind === 'login' || problem.kind === 'limit') return problem;
    if (!(await backOff(call, retry))) return problem;
  }
}

async function sendAll(call: Call, endpoints: readonly Endpoint[]): Promise<Result> {
  // Any JSON will do: a write that worked must not fail over the shape of its receipt.
  const schema = z.unknown().transform(() => undefined);
  for (const endpoint of endpoints) {
    const problem = await ask(call, { subject: 'card', endpoint, schema });
    if (problem) return problem;
  }
  return undefined;
}

export function fromCard(needs: (card: TrelloCard) => Endpoint[]): Plan {
  return async (call, id) => {
    const card = await fetchCard(call, id);
    return failed(card) ? card : needs(card);
  };
}

export function planMove(idList: string): Plan {
  return fromCard((card) =>
    card.idList === idList ? [] : [(client) => updateCard(client, { id: card.id, idList })],
  );
}

export function planReorder(pos: number): Plan {
  return fromCard((card) => (card.pos === pos ? [] : [(client) => updateCard(client, { id: card.id, pos })]));
}

export function planAssign(idMember: string, assigned: boolean): Plan {
  return fromCard(({ id, idMembers }) => {
    if (idMembers.includes(idMember) === assigned) return [];
    return assigned
      ? [(client) => addCardMember(client, { id, value: idMember })]
      : [(client) => removeCardMember(client, { id, idMember })];
  });
}

/** Trello attaches only web addresses. Any other is left to the status comment. */
export function planLink(url: string, title: string): Plan {
  const href = webAddress(url)?.href;
  const name = oneLine(title, maxAttachmentNameLength) || undefined;
  return fromCard(({ id, attachments }) => {
    if (!href || attachments.some((each) => webAddress(each.url)?.href === href)) return [];
    return [(client) => createCardAttachment(client, { id, url: href, name })];
  });
}

export function planTick(criteria: readonly string[]): Plan {
  return fromCard((card) =>
    checkItemsOf(card)
      .filter(({ text, done }) => !done && criteria.includes(text))
      .map(
        (item) => (client) =>
          updateCardCheckItem(client, { id: card.id, idCheckItem: item.id, state: 'complete' }),
      ),
  );
}

export function planComment(me: Person, marker: string, markdown: string): Plan {
  const text = withMarker(markdown, marker);
  return async (call, id) => {
    const actions = await fetchComments(call, id);
    if (failed(actions)) return actions;
    const own = actions.find(
      (each) => isWrittenBy(each, me) && splitMarker(each.data.text).marker === marker,
    );
    if (!own) return [(client) => createCardComment(client, { id, text })];
    return own.data.text === text
      ? []
      : [(client) => updateCardComment(client, { id, idAction: own.id, text })];
  };
}
