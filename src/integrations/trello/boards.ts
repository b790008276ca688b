import { getMemberBoards } from 'trello.js/members';
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import { connect, type TrelloLogin } from './connection.ts';
import { beginCall, defaultPatience } from './http.ts';
import { boardSchema, keepReadable } from './schemas.ts';
import { ask } from './transport.ts';

export interface TrelloBoardChoice {
  id: string;
  shortLink: string;
  name: string;
}

/** The open boards of the token's owner, by name. */
export async function listTrelloBoards(options: TrelloLogin): Promise<Result<TrelloBoardChoice[]>> {
  const connection = connect(options);
  if (failed(connection)) return connection;
  const values = await ask(beginCall(connection, defaultPatience), {
    subject: 'account',
    endpoint: (client) => getMemberBoards(client, { id: 'me', filter: 'open', fields: 'name,shortLink' }),
    schema: z.array(z.unknown()),
  });
  if (failed(values)) return values;
  return keepReadable(boardSchema, values)
    .map(({ id, shortLink, name }) => ({ id, shortLink: shortLink || id, name }))
    .sort((a, b) => a.name.localeCompare(b.name));
}
