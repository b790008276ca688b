import { getMemberBoards } from 'trello.js/members';
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { BoardChoice } from '../../model/provider.ts';
import { connect, type TrelloLogin } from './connection.ts';
import { beginCall, defaultPatience } from './http.ts';
import { boardSchema, keepReadable } from './schemas.ts';
import { ask } from './transport.ts';

/** Lists the open boards of the token's owner, sorted by name. */
export async function listTrelloBoards(options: TrelloLogin): Promise<Result<BoardChoice[]>> {
  const connection = connect(options);
  if (failed(connection)) return connection;
  const values = await ask(beginCall(connection, defaultPatience), {
    subject: 'account',
    endpoint: (client) => getMemberBoards(client, { id: 'me', filter: 'open', fields: 'name,shortLink' }),
    schema: z.array(z.unknown()),
  });
  if (failed(values)) return values;
  return keepReadable(boardSchema, values)
    .map(({ id, shortLink, name }) => ({ id, board: shortLink || id, name }))
    .sort((a, b) => a.name.localeCompare(b.name));
}
