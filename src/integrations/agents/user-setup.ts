import type { Environment } from '../../model/ports/processes.ts';

/** Where the user would start the agent by hand. Agents find their login, model and trust through these. */
export interface UserSetup {
  env: Environment;
  /** The project's folder in the user's checkout. */
  checkout: string;
}
