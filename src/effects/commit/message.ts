// Writes the message of a commit that tflo makes for the gate.
import * as z from 'zod';
import { failed } from '../../model/failure.ts';
import type { Rework } from '../../model/state.ts';
import { withoutCredentials } from '../../support/credentials/scan.ts';
import { blocks, bullets, inert } from '../../support/markdown.ts';
import { clip, oneLine, plain } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { readReplies } from '../pull-request/replies.ts';
import { titleFor } from '../pull-request/titles.ts';
import { answerFile, readChangeDescription } from '../stored-artifacts.ts';

const maxBodyLength = 3000;
const roundAnswer = z.object({ roundSummary: z.string().trim().min(1) });

export async function commitMessage(context: EffectContext): Promise<string> {
  const { services, state, artifacts } = context;
  const { work, conflict } = state;
  const title = (summary?: string) => titleFor(services.settings.titles.commit, work, summary);
  if (conflict && (await services.repository.branchHead(work.branch)) === conflict.merge)
    return title(`resolve conflicts with ${work.base}`);
  const { summary, details = '' } = (await readChangeDescription(state, artifacts)) ?? {};
  if (!work.rework) return blocks(title(summary), state.byHand ? '' : asBody(details));
  if (work.rework.kind !== 'rework') return title('fit the change to its new base');
  if (state.byHand) return title(nameOfRound(work.rework));

  // The developer's `summary` describes the whole change, and so may only repeat an earlier commit's title.
  const answer = roundAnswer.safeParse(await artifacts.readJson(answerFile(work.playbook.retryFrom))).data;
  const earlier = await services.repository.history(work.rework.start, [work.baseCommit]);
  const isNew = !failed(earlier) && !earlier.some(({ message }) => message.startsWith(title(summary)));
  const replies = (await readReplies(context)).map(({ reply }) => oneLine(reply, 500));
  const subject = answer?.roundSummary ?? (isNew ? summary : undefined) ?? nameOfRound(work.rework);
  return blocks(title(subject), asBody(bullets(replies)));
}

function nameOfRound({ count, isUncounted }: Rework): string {
  return isUncounted ? 'address a follow-up' : `address feedback, round ${count}`;
}

/** commitlint refuses long lines. An agent's text must also not close an issue, add a trailer or turn CI off. */
function asBody(text: string): string {
  return inert(withoutCredentials(clip(plain(text).trim(), maxBodyLength)))
    .replace(/\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi, '($1)')
    .replace(/(?=.{73})(.{1,72}|\S+) +/g, '$1\n')
    .replace(/^(\w+(?:-\w+)+|BREAKING CHANGE):/gm, '$1,');
}
