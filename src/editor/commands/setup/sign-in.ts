// The step for a provider that searches for its token (see `Credentials.findToken`). If the search fails, the
// user can sign in with the editor's account or paste a token.
import { tryForge, tryTracker } from '../../../api/onboarding.ts';
import { providers } from '../../../integrations/providers.ts';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import type { Credentials, Provider, SecretQuestion } from '../../../model/provider.ts';
import { editorSignIn } from '../../hosts.ts';
import { answersFor, type SetupState, type SetupStep } from './steps.ts';
import { back, type Option } from './wizard.ts';

type LoginMethod = 'sign-in' | 'paste' | 'later';
type SignInProvider = Provider & Pick<Credentials, 'editorAccount'> & { secret: SecretQuestion };

const signInProviders = providers.flatMap((provider): SignInProvider[] => {
  const { findToken, editorAccount, secrets: [secret] = [] } = provider.credentials ?? {};
  return findToken && secret ? [{ ...provider, editorAccount, secret }] : [];
});

/** Tries the provider as tracker and as forge, where the project uses it. `findToken` replaces the editor's token. */
async function tryProvider(
  { project, detected, answers }: SetupState,
  { kind }: Provider,
  findToken: () => Promise<string | undefined>,
): Promise<Result> {
  const findEditorToken = async (wanted: string) =>
    wanted === kind ? findToken() : project.host.findEditorToken?.(wanted);
  const trialProject = { ...project, host: { ...project.host, findEditorToken } };
  const trackerResult = answers.tracker === kind ? await tryTracker(trialProject, kind) : undefined;
  if (failed(trackerResult)) return trackerResult;
  // Without a forge the check needs no token, but still finds problems with the remote.
  const forgeResult = (detected.forge ?? kind) === kind ? await tryForge(trialProject) : undefined;
  return failed(forgeResult) ? forgeResult : undefined;
}

/** Finds out which providers need a login. Returns a problem with the tracker that no login would solve. */
export async function tryExistingTokens(state: SetupState): Promise<Result> {
  for (const provider of signInProviders) {
    let wasEditorAsked = false as boolean;
    const problem = await tryProvider(state, provider, async () => {
      wasEditorAsked = true;
      return state.project.host.findEditorToken?.(provider.kind);
    });
    const answers = answersFor(state, provider.kind);
    answers.problem = problem;
    answers.needsLogin = problem !== undefined && wasEditorAsked && !isTransient(problem);
    if (!answers.needsLogin) answers.secrets = undefined;
    // A problem with the forge can wait, but nothing works without the tracker.
    if (problem && !answers.needsLogin && state.answers.tracker === provider.kind) return problem;
  }
  return undefined;
}

export const signInSteps = signInProviders.map((provider): SetupStep => ({
  title: provider.name,
  applies: (state) => answersFor(state, provider.kind).needsLogin === true,
  async ask(state) {
    const answers = answersFor(state, provider.kind);
    const purpose = state.answers.tracker === provider.kind ? 'reach the issues' : 'open pull requests';
    let problem: string | undefined;
    for (;;) {
      const options = listMethods(state, provider, problem);
      const chosen = await state.wizard.pick(`How should tflo ${purpose}?`, options);
      if (failed(chosen)) return chosen;
      const method = chosen.value;
      if (method === 'later') return void (answers.secrets = undefined);
      const token = await (method === 'paste' ? askForToken : signIn)(state, provider);
      // After a sign-in the stored token is deleted, because it would be used before the account's token.
      if (!failed(token)) return void (answers.secrets = { [provider.secret.variable]: token });
      if (token === back) continue;
      if (token.kind === 'cancelled') return token;
      problem = token.cause;
    }
  },
}));

/** `problem` is why the sign-in failed. A problem with a pasted token is shown where it is typed. */
function listMethods(state: SetupState, provider: SignInProvider, problem?: string): Option<LoginMethod>[] {
  const { kind, name, editorAccount, secret } = provider;
  const { secrets } = answersFor(state, kind);
  const current = secrets && (secrets[secret.variable] === undefined ? 'sign-in' : 'paste');
  const methods: (Option<LoginMethod> | false | undefined)[] = [
    editorAccount?.isUsable(state.project.host.env) && {
      value: 'sign-in',
      icon: editorAccount.id,
      label: `Sign in to ${name}`,
      description: "with the editor's account",
      problem,
    },
    {
      value: 'paste',
      icon: 'key',
      label: 'Paste a token',
      description: "kept in the editor's secret storage",
    },
    state.answers.tracker !== kind && {
      value: 'later',
      icon: 'clock',
      label: 'Later',
      description: 'no ticket can start until then',
    },
  ];
  return methods.flatMap((method) => (method ? [{ ...method, isCurrent: method.value === current }] : []));
}

async function signIn(state: SetupState, provider: SignInProvider): Promise<Result> {
  state.wizard.hide();
  const token = await editorSignIn(provider.editorAccount, state.project.host.env, { createIfNone: true });
  if (token === undefined) return back;
  state.wizard.showBusy(`Asking ${provider.name}…`);
  return tryProvider(state, provider, () => Promise.resolve(token));
}

function askForToken(state: SetupState, provider: SignInProvider): Promise<Result<string>> {
  const { ask, variable } = provider.secret;
  return state.wizard.text({
    ...ask(state.project.host.env),
    value: answersFor(state, provider.kind).secrets?.[variable],
    isSecret: true,
    async check(token) {
      const problem = await tryProvider(state, provider, () => Promise.resolve(token));
      return (
        problem && `${problem.cause} ${isTransient(problem) ? 'Enter tries again.' : 'Paste another token.'}`
      );
    },
  });
}
