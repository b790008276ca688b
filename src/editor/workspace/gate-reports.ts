// Caches the report of each gate run. A report never changes, so it is read once.
import type { GateReport } from '../../api/use-cases/findings.ts';
import type { TicketView } from '../../model/views.ts';

type Run = TicketView['gateRuns'][number];

const keyOf = ({ id }: TicketView, { run, commit }: Run) => `${id}/${run}/${commit}`;

export class GateReports {
  #known = new Map<string, GateReport>();

  of(ticket: TicketView, run: Run | undefined): GateReport | undefined {
    return run && this.#known.get(keyOf(ticket, run));
  }

  async read(tickets: TicketView[]): Promise<void> {
    const known = new Map<string, GateReport>();
    for (const ticket of tickets) {
      for (const run of ticket.gateRuns) {
        const report = this.of(ticket, run) ?? (await readReport(ticket, run));
        if (report) known.set(keyOf(ticket, run), report);
      }
    }
    this.#known = known;
  }
}

/** An unreadable proof is ignored, because the journal still has the text of its findings. */
async function readReport({ folder }: TicketView, run: Run): Promise<GateReport | undefined> {
  const { gateReport } = await import('../../api/use-cases/findings.ts');
  return gateReport(folder, run).catch(() => undefined);
}
