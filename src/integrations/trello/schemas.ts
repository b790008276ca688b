// The parts of Trello's replies that tflo uses. The schemas are lenient, because real replies and exports omit,
// or set to null, nearly every field that the documentation promises.
import * as z from 'zod';
import type { UnreadableTicket } from '../../model/ticket.ts';

/** Ids are put into addresses, so they must hold nothing that could change the route. */
export const idPattern = /^[\w-]+$/;

const id = z.string().regex(idPattern);
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
const flag = z.boolean().catch(false);
const webUrl = z
  .string()
  .regex(/^https?:\/\//)
  .optional()
  .catch(undefined);
const position = z
  .union([z.number(), z.string().min(1).transform(Number).pipe(z.number())])
  .catch(Number.MAX_SAFE_INTEGER);

function arrayOrEmpty<T>(item: z.ZodType<T>) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** Drops the items that do not match, so that one malformed item does not hide the rest. */
export function keepReadable<T>(item: z.ZodType<T>, values: readonly unknown[]): T[] {
  return values.flatMap((value) => {
    const parsed = item.safeParse(value);
    return parsed.success ? [parsed.data] : [];
  });
}

function readableArray<T>(item: z.ZodType<T>) {
  return arrayOrEmpty(z.unknown()).transform((values) => keepReadable(item, values));
}

export const hasIdSchema = z.object({ id });
export const memberSchema = z.object({ id, username: text, fullName: text });
const listSchema = z.object({ id, name: text, closed: flag, pos: position });
export const labelSchema = z.object({ id: id.catch(''), name: text });
const checkItemSchema = z.object({ id, name: text, state: text, pos: position });
const checklistSchema = z.object({
  id,
  name: text,
  pos: position,
  checkItems: arrayOrEmpty(checkItemSchema),
});

const attachmentSchema = z.object({
  id,
  name: text,
  url: z.string(),
  isUpload: flag,
  bytes: z.number().optional().catch(undefined),
});

export const actionSchema = z.object({
  id,
  type: z.enum(['commentCard', 'copyCommentCard']),
  date: text,
  idMemberCreator: text,
  memberCreator: memberSchema.optional().catch(undefined),
  data: z.object({
    text: z.string(),
    card: hasIdSchema.optional().catch(undefined),
    /** Who wrote a copied comment. Its creator is whoever copied the card. */
    idOriginalCommenter: id.optional().catch(undefined),
  }),
});

/** Who may comment on a board, and who may change it. */
const accessSchema = z.object({
  prefs: z
    .object({ permissionLevel: z.string(), comments: text, selfJoin: flag })
    .optional()
    .catch(undefined),
  memberships: readableArray(z.object({ idMember: id, memberType: text, deactivated: flag })).catch([]),
});

export const cardSchema = z.object({
  id,
  idShort: z.int().nonnegative(),
  shortLink: text,
  name: z.string(),
  desc: text,
  url: webUrl,
  closed: flag,
  idList: id,
  pos: position,
  dateLastActivity: z.iso.datetime().optional().catch(undefined),
  cardRole: text,
  isTemplate: flag,
  labels: arrayOrEmpty(labelSchema),
  idMembers: arrayOrEmpty(id),
  idChecklists: arrayOrEmpty(id),
  members: readableArray(memberSchema),
  checklists: arrayOrEmpty(checklistSchema),
  checkItemStates: readableArray(z.object({ idCheckItem: id, state: text })),
  attachments: readableArray(attachmentSchema),
  board: accessSchema.optional().catch(undefined),
});

/** The fields that can still identify a card that does not match `cardSchema`. */
const brokenCardSchema = z
  .object({ id: z.string().catch(''), idShort: z.int().nullable().catch(null), name: z.string().catch('') })
  .catch({ id: '', idShort: null, name: '' });

export const boardSchema = z.object({
  id,
  name: text,
  shortLink: text,
  url: webUrl,
  closed: flag,
  lists: readableArray(listSchema),
  members: readableArray(memberSchema),
});

/** An export may lack what the API always sends. Trello counts cards from 1, so 0 stands for no number. */
export const exportedCardSchema = z.looseObject({
  id: id.optional().catch(undefined),
  idShort: z.coerce.number().pipe(z.int().nonnegative()).catch(0),
  url: webUrl,
});

export const exportSchema = accessSchema.extend({
  id: id.catch(''),
  name: text,
  lists: z.array(z.unknown()).transform((values) => keepReadable(listSchema, values)),
  cards: z.array(z.unknown()),
  members: readableArray(memberSchema),
  actions: readableArray(actionSchema),
  // The rest of a checklist is validated with its card, so that a malformed one affects only that card.
  checklists: readableArray(z.looseObject({ id, idCard: text })),
});

export type TrelloMember = z.output<typeof memberSchema>;
export type TrelloLabel = z.output<typeof labelSchema>;
export type TrelloBoard = z.output<typeof boardSchema>;
export type TrelloList = z.output<typeof listSchema>;
export type TrelloAction = z.output<typeof actionSchema>;
export type TrelloAccess = z.output<typeof accessSchema>;
export type TrelloCard = z.output<typeof cardSchema>;
export type TrelloExport = z.output<typeof exportSchema>;

export function readCard(value: unknown): TrelloCard | UnreadableTicket {
  const parsed = cardSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { id, idShort, name } = brokenCardSchema.parse(value);
  const field = parsed.error.issues[0]?.path[0];
  const flaw = field === undefined ? 'It is not a card' : `Its "${String(field)}" is missing or malformed`;
  return {
    id: String(idShort ?? id),
    title: name,
    reason: `${flaw}. Copy the card in Trello, and archive the original.`,
  };
}
