import { failure, type Failure } from '../../model/failure.ts';

/** A command that cannot start says nothing about the change, so this is a `Failure` and costs no attempt. */
export function notStarted(name: string, reason: string): Failure {
  return failure(
    'missing',
    `"${name}" could not be started: ${reason}`,
    'Check that this machine has a working shell.',
  );
}
