// Explains how the sandbox may have caused an agent's failure.
import { failure, type Failure } from '../../../model/failure.ts';
import type { AgentRun } from '../../../model/ports/agent.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Denial } from '../../../model/sandbox.ts';
import { hostsAt, type Needs } from './needs.ts';

const isAmong = (hosts: readonly string[], { target }: Denial) =>
  hosts.some((entry) => entry.split(':').includes(target));

/** Adds the denials to a run. If they kept the agent from its model, waiting would not help, so it has crashed. */
export function withSandboxOutcome(
  run: AgentRun,
  all: readonly Denial[],
  needs: readonly Needs[],
  env: Environment = {},
): AgentRun {
  const collectors = hostsAt(/^OTEL_\w+_ENDPOINT$/, env);
  const denials = all.filter(
    (denial) =>
      !isAmong(collectors, denial) && !needs.some(({ telemetry }) => telemetry?.test(denial.target)),
  );
  const reported = denials.length > 0 ? { ...run, denials } : run;
  if (!('failure' in run)) return reported;
  const serverHosts = needs.flatMap((each) => each.serverHosts ?? []);
  const blocking = denials.filter(
    (denial) => !denial.isGuess && !isAmong(serverHosts, denial) && keptFromModel(denial, run),
  );
  if (blocking.length === 0) return { ...reported, failure: withAdvice(run.failure, needs) };
  const list = (setting: string) =>
    blocking.filter((each) => each.setting === setting).map(({ target }) => target);
  const names = [...new Set([...list('hosts'), ...list('ports').map((port) => `localhost:${port}`)])];
  const cause = `The sandbox kept the agent from reaching ${names.join(', ')}. ${run.failure.cause}`;
  const fix = 'If its model is there, add that to "hosts" or "ports" under "sandbox.agent" in tflo.json.';
  return { ...run, denials: blocking, failure: failure('crashed', cause, fix) };
}

/** The gateway refuses with a 403, which looks like a bad login. Any other status has come from the model's service. */
function keptFromModel(
  { setting, target }: Denial,
  { failure, usage }: AgentRun & { failure: Failure },
): boolean {
  if ((setting !== 'hosts' && setting !== 'ports') || !['network', 'login'].includes(failure.kind))
    return false;
  if (failure.cause.includes(target)) return true;
  const hasReplied = Boolean(usage.tokens || usage.usd) || /\b(40[128]|5\d\d)\b/.test(failure.cause);
  return !hasReplied && (failure.kind === 'network' || /\b403\b/.test(failure.cause));
}

export function withAdvice(problem: Failure, needs: readonly Needs[]): Failure {
  // Agents report a cloud's missing credentials in many ways.
  const mayBeLogin = problem.kind === 'login' || /credential|apiKeyHelper/i.test(problem.cause);
  const advice = mayBeLogin ? needs.flatMap((each) => each.advice ?? []) : [];
  return { ...problem, fix: [problem.fix, ...advice].join(' ') };
}
