import type { Message } from '../channels.ts';
import type { Result } from '../failure.ts';

/** A chat service's address for one of the conductor's channels. */
export interface Webhook {
  /** Splits a message into request bodies that the service accepts. */
  piecesOf(message: Message): object[];
  /** A `refused` failure may concern only this piece. Any other failure would also hit the next piece. */
  send(piece: object): Promise<Result>;
}
