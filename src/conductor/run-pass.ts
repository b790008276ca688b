// One pass: read, decide, record, act. What it starts, its caller runs.
import { problemsOf, type PassView } from '../model/conductor-views.ts';
import { failed, isLasting, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { sendUnsent } from '../runtime/channels.ts';
import { digest } from '../support/text.ts';
import { carryOut, postDigest } from './act.ts';
import { jobs, type Item } from './decide/ledger.ts';
import { decidePass } from './decide/pass.ts';
import type { Snapshot } from './decide/snapshot.ts';
import { readLedger, withBooks, type Stage } from './ledger-store.ts';
import { readScene } from './read/snapshot.ts';
import { saveView } from './last-pass.ts';
import { passView, startsIn } from './views.ts';

export type Start = Pick<Required<Item>, 'ref' | 'run'>;

export interface PassOptions {
  /** The items whose runs this process is at work on. */
  live?: () => string[];
  unable?: Snapshot['unable'];
}

export const startingNothing: PassOptions = {
  unable: Object.fromEntries(jobs.map((job) => [job, 'The next pass starts that.'])),
};

export async function tryPass(stage: Stage): Promise<Result<PassView>> {
  const ledger = await readLedger(stage);
  if (failed(ledger)) return ledger;
  const read = await readScene(stage, ledger, []);
  if (failed(read)) return read;
  const pass = decidePass(read.scene, ledger);
  return passView(read.scene, pass, pass.decisions, read.problems, true);
}

export function runPass(
  stage: Stage,
  options: PassOptions = {},
): Promise<Result<{ view: PassView; starts: Start[] }>> {
  const { project } = stage;
  return withBooks(stage, async (books) => {
    const read = await readScene(stage, books.ledger, options.live?.() ?? []);
    if (failed(read)) {
      await reportHealth(stage, [read]);
      return read;
    }
    const scene = { ...read.scene, unable: { ...options.unable, ...read.scene.unable } };
    const pass = decidePass(scene, books.ledger);
    const unsaved = await books.write(pass.ledger);
    if (unsaved) return unsaved;
    const acted = await carryOut(stage, books, pass.decisions);
    const view = passView(scene, pass, acted, read.problems, false);

    await reportHealth(stage, problemsOf(view));
    const warnings = [await postDigest(stage, scene.now, acted), ...(await sendUnsent(project))];
    for (const warning of warnings) if (warning) notify(project.host, `${warning.cause} ${warning.fix}`);
    await saveView(project.layout, view);
    return { view, starts: startsIn(acted) };
  });
}

/** What will not pass by itself is told to operations, once a day while it lasts. */
export async function reportHealth({ services }: Stage, problems: readonly Failure[]): Promise<void> {
  const lasting = problems.filter(isLasting);
  for (const { cause, fix } of lasting) {
    const key = `health ${new Date().toISOString().slice(0, 10)} ${digest(cause)}`;
    // The caller reports the problem too, so a feed that cannot be written hides nothing.
    void (await services.post({ key, channel: 'operations', text: `${cause} ${fix}`, isEscalation: true }));
  }
}
