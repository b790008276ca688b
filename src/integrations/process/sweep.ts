import type { Environment } from '../../model/ports/processes.ts';
import { forget, recordsWithin, stillRuns, type ChildRecord } from './records.ts';
import { stopTree, stopWindowsTree, taskkillOf } from './stop.ts';

/** Ends what a marker's work left running. It needs nothing from the process that started that work. */
export async function sweep(
  marker: string,
  recordsDir: string,
  env: Environment,
): Promise<{ stopped: number }> {
  const records = await recordsWithin(recordsDir, marker);
  const running = await Promise.all(records.map(stillRuns));
  const live = records.filter((_, index) => running[index]);
  const leaders = live.map(({ pid }) => pid);
  const deadLeaders = records.filter((_, index) => !running[index]).map(({ pid }) => pid);
  const stopped =
    process.platform === 'win32'
      ? await stopOnWindows(live, env)
      : await stopTree({ marker, leaders, deadLeaders }, { onlyYounger: false });
  for (const record of records) if (!(await stillRuns(record))) await forget(record);
  return { stopped };
}

async function stopOnWindows(live: ChildRecord[], env: Environment): Promise<number> {
  const others = live.filter(({ pid }) => pid !== process.pid && pid !== process.ppid);
  await Promise.all(others.map((one) => stopWindowsTree(one.pid, () => stillRuns(one), taskkillOf(env))));
  return others.length;
}
