import { lastJsonObject, type JsonObject } from '../last-json.ts';
import { asActivity } from '../progress.ts';
import { endOfSaid } from '../said.ts';

/** An answer must fit in this. */
const maxMessageLength = 1024 * 1024;

/** The model's words, which come in chunks. A message is what it says between two other things. */
export interface Speech {
  said: string;
  answer?: JsonObject;
  add(chunk: string): void;
  isMidMessage(): boolean;
  /** Gives the message that this ends, and whether it held an answer. */
  endMessage(): { text: string; hasAnswer: boolean };
}

export function followSpeech(onActivity: (text: string) => void): Speech {
  let message = '';
  const speech: Speech = {
    said: '',
    add(chunk) {
      message += chunk;
      if (message.length > 2 * maxMessageLength) message = message.slice(-maxMessageLength);
    },
    isMidMessage: () => message !== '',
    endMessage() {
      const text = message.trim();
      message = '';
      if (!text) return { text, hasAnswer: false };
      const answer = lastJsonObject(text);
      speech.answer = answer ?? speech.answer;
      speech.said = endOfSaid(`${speech.said}\n\n${text}`);
      onActivity(answer && /^(?:\{|```)/.test(text) ? 'Answer' : asActivity(text));
      return { text, hasAnswer: answer !== undefined };
    },
  };
  return speech;
}
