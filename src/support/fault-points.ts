import { appendFileSync } from 'node:fs';

const timesReached = new Map<string, number>();

/**
 * Marks a point at which crash tests can kill the process. `TFLO_FAULT=NAME` kills it the first time it gets
 * there, and `NAME#3` the third time. `TFLO_FAULT_LOG=FILE` logs each point that is reached.
 */
export function faultPoint(name: string): void {
  const { TFLO_FAULT: killAt, TFLO_FAULT_LOG: log } = process.env;
  if (killAt === undefined && log === undefined) return;
  const count = (timesReached.get(name) ?? 0) + 1;
  timesReached.set(name, count);
  if (log) appendFileSync(log, `${name}#${count}\n`);
  if (killAt === name || killAt === `${name}#${count}`) process.kill(process.pid, 'SIGKILL');
}
