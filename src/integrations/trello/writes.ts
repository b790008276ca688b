// Changes cards in such a way that a retry never applies a change twice.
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
import { parseWebUrl } from './connection.ts';
import { backOff, type Call } from './http.ts';
import { checkItemsOf } from './mapping.ts';
import { fetchCard, fetchComments, isWrittenBy } from './reads.ts';
import type { TrelloCard } from './schemas.ts';
import { requestJson, type Endpoint } from './transport.ts';

/** Reads a card's current state, and returns the requests that are still needed. */
export type Plan = (call: Call, id: string) => Promise<Result<Endpoint[]>>;

const maxAttachmentNameLength = 256;

/**
 * Sends the requests that `plan` returns. A failed write may still have been applied, or someone else may have
 * made the change, so `plan` runs again before every retry.
 */
export async function applyPlan(call: Call, id: string, plan: Plan): Promise<Result> {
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
  // Any JSON is accepted, because a write that worked must not fail over the form of its reply.
  const schema = z.unknown().transform(() => undefined);
  for (const endpoint of endpoints) {
    const problem = await requestJson(call, { subject: 'card', endpoint, schema });
    if (problem) return problem;
  }
  return undefined;
}

/** Makes a plan that fetches the card and passes it to `needs`. */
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

/** Trello attaches only web addresses. Any other address is shown only in the status comment. */
export function planLink(url: string, title: string): Plan {
  const href = parseWebUrl(url)?.href;
  const name = oneLine(title, maxAttachmentNameLength) || undefined;
  return fromCard(({ id, attachments }) => {
    if (!href || attachments.some((each) => parseWebUrl(each.url)?.href === href)) return [];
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
