// Stops the computer from sleeping while a loop or the conductor runs.
import type { Processes, Scope } from '../../model/ports/processes.ts';

/** Each command ends when the process `pid` does, so the machine can sleep again even after `kill -9`. */
export function awakeCommand(platform: NodeJS.Platform, pid: number): string[] {
  if (platform === 'darwin') return ['caffeinate', '-i', '-w', String(pid)];
  const waitForExit = ['tail', `--pid=${pid}`, '-f', '/dev/null'];
  if (platform !== 'win32')
    return ['systemd-inhibit', '--what=sleep', '--who=tflo', '--why=A loop is running', ...waitForExit];
  // 0x80000001 is ES_CONTINUOUS with ES_SYSTEM_REQUIRED.
  const declaration =
    '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);';
  const script = `(Add-Type -PassThru -Name Power -MemberDefinition '${declaration}')::SetThreadExecutionState(2147483649); Wait-Process -Id ${pid}`;
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  return ['powershell.exe', '-NoProfile', '-EncodedCommand', encoded];
}

/** Runs until the scope is aborted. Returns false if the command ended earlier. */
export async function keepAwake(processes: Processes, cwd: string, scope: Scope): Promise<boolean> {
  const command = awakeCommand(process.platform, process.pid);
  return (await processes.runTrusted({ command, cwd, scope, timeoutMs: Infinity })).ended === 'cancelled';
}
