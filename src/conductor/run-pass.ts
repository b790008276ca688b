// One pass of the conductor. Start reading here. A pass reads a snapshot of the subjects, which are the issues
// and pull requests (read/), decides what to do in a pure function (decide/), saves the ledger and applies
// the effects (apply.ts). Its caller runs the jobs that it asks for (jobs/ and rounds/).
import { problemsOf, type PassView } from '../model/conductor-views.ts';
import { failed, isPersistent, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { sendUnsent } from '../runtime/channels.ts';
import { digest } from '../support/text.ts';
import { applyDecisions, postPassSummary } from './apply.ts';
import { jobKinds, type JobStart } from './decide/ledger.ts';
import { decidePass } from './decide/pass.ts';
import type { Snapshot } from './decide/snapshot.ts';
import { saveView } from './last-pass.ts';
import { readLedger, withLedger, type ConductorContext } from './ledger-store.ts';
import { readSnapshot } from './read/snapshot.ts';
import { passView, jobStartsIn } from './views.ts';

interface PassOptions {
  /** Returns the keys of the subjects whose jobs this process is running. */
  running?: () => string[];
  unavailable?: Snapshot['unavailable'];
}

export type PassResult = { view: PassView; starts: JobStart[] };

export const startNoJobs: PassOptions = {
  unavailable: Object.fromEntries(jobKinds.map((job) => [job, 'The next pass starts that.'])),
};

/** Decides as a pass would, but changes nothing. */
export async function previewPass(context: ConductorContext): Promise<Result<PassView>> {
  const ledger = await readLedger(context);
  if (failed(ledger)) return ledger;
  const read = await readSnapshot(context, ledger, []);
  if (failed(read)) return read;
  const pass = decidePass(read.snapshot, ledger);
  return passView(read.snapshot, pass, pass.decisions, read.problems, true);
}

export function runPass(context: ConductorContext, options: PassOptions = {}): Promise<Result<PassResult>> {
  const { project } = context;
  return withLedger(context, async (store) => {
    const read = await readSnapshot(context, store.ledger, options.running?.() ?? []);
    if (failed(read)) {
      await reportHealth(context, [read]);
      return read;
    }
    const unavailable = { ...options.unavailable, ...read.snapshot.unavailable };
    const snapshot = { ...read.snapshot, unavailable };
    const pass = decidePass(snapshot, store.ledger);
    const saveFailure = await store.write(pass.ledger);
    if (saveFailure) return saveFailure;
    const results = await applyDecisions(context, store, pass.decisions);
    const view = passView(snapshot, pass, results, read.problems, false);

    await reportHealth(context, problemsOf(view));
    const warnings = [await postPassSummary(context, snapshot.now, results), ...(await sendUnsent(project))];
    for (const warning of warnings) if (warning) notify(project.host, `${warning.cause} ${warning.fix}`);
    await saveView(project.layout, view);
    return { view, starts: jobStartsIn(results) };
  });
}

/** Posts each problem that needs a person to the operations channel, at most once a day. */
export async function reportHealth({ services }: ConductorContext, problems: Failure[]): Promise<void> {
  for (const { cause, fix } of problems.filter(isPersistent)) {
    const key = `health ${new Date().toISOString().slice(0, 10)} ${digest(cause)}`;
    // A failure to post is ignored, since the caller reports the problem too.
    void (await services.post({ key, channel: 'operations', text: `${cause} ${fix}`, isEscalation: true }));
  }
}
