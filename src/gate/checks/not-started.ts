import { failure, type Failure } from '../../model/failure.ts';

/** It says nothing of the work, so it is no finding, and costs no attempt. */
export function notStarted(name: string, reason: string): Failure {
  return failure(
    'missing',
    `"${name}" could not be started: ${reason}`,
    'Check that this machine has a working shell.',
  );
}
