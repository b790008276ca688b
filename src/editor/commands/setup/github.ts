import { failed, isTransient, type Result } from '../../../model/failure.ts';
import type { Project } from '../../../model/project.ts';
import { tryForge, tryGitHubIssues } from '../../../onboarding/connections.ts';
import { editorSignIn, usesGitHubCom } from '../../hosts.ts';
import type { Setting, Step } from './steps.ts';
import { back, type Option } from './wizard.ts';

type Way = 'sign-in' | 'paste' | 'later';

const tokenPage = 'https://github.com/settings/personal-access-tokens/new';

/** Reads what the chosen tracker and the forge need of GitHub, which may be nothing. */
async function attempt({ project, answers }: Setting, signInToGitHub: Project['host']['signInToGitHub']) {
  const trying = { ...project, host: { ...project.host, signInToGitHub } };
  const issues = answers.tracker === 'github' ? await tryGitHubIssues(trying) : undefined;
  const result = failed(issues) ? issues : await tryForge(trying);
  return failed(result) ? result : undefined;
}

/** A login is asked for only if one is needed, and neither the environment nor `gh` has it. */
export async function tryGitHub(setting: Setting): Promise<Result> {
  const { project, answers } = setting;
  let askedEditor = false as boolean;
  const problem = await attempt(setting, async () => {
    askedEditor = true;
    return project.host.signInToGitHub?.();
  });
  const needsLogin = problem !== undefined && askedEditor && !isTransient(problem);
  answers.gitHub = { problem, needsLogin, login: needsLogin ? answers.gitHub.login : undefined };
  // Pull requests can wait, but there is no board without the issues.
  return answers.tracker === 'github' && !needsLogin ? problem : undefined;
}

export const gitHubStep: Step = {
  title: 'GitHub',
  applies: ({ answers }) => answers.gitHub.needsLogin === true,
  async ask(setting) {
    const { wizard, answers } = setting;
    let problem: string | undefined;
    const question = `How should tflo ${answers.tracker === 'github' ? 'reach the issues' : 'open pull requests'}?`;
    for (;;) {
      const chosen = await wizard.pick(question, waysFor(setting, problem));
      if (failed(chosen)) return chosen;
      const way = chosen.value;
      if (way === 'later') return void (answers.gitHub.login = undefined);
      const token = await (way === 'paste' ? paste(setting) : signIn(setting));
      if (!failed(token)) return void (answers.gitHub.login = { way, token });
      if (token === back) continue;
      if (token.kind === 'cancelled') return token;
      problem = token.cause;
    }
  },
};

/** `problem` is the sign-in's: a pasted token's shows where it is typed. */
function waysFor({ project, answers }: Setting, problem: string | undefined): Option<Way>[] {
  const ways: (Option<Way> | false)[] = [
    usesGitHubCom(project.host.env) && {
      value: 'sign-in',
      icon: 'github',
      label: 'Sign in to GitHub',
      description: "with the editor's account",
      problem,
    },
    {
      value: 'paste',
      icon: 'key',
      label: 'Paste a token',
      description: "kept in the editor's secret storage",
    },
    answers.tracker !== 'github' && {
      value: 'later',
      icon: 'clock',
      label: 'Later',
      description: 'no ticket can start until then',
    },
  ];
  return ways.flatMap((way) => (way ? [{ ...way, isCurrent: way.value === answers.gitHub.login?.way }] : []));
}

async function signIn(setting: Setting): Promise<Result<string>> {
  setting.wizard.hide();
  const token = await editorSignIn(setting.project.host.env, { createIfNone: true });
  if (token === undefined) return back;
  setting.wizard.wait('Asking GitHub…');
  return (await attempt(setting, () => Promise.resolve(token))) ?? token;
}

function paste(setting: Setting): Promise<Result<string>> {
  const { wizard, project, answers } = setting;
  const { login } = answers.gitHub;
  const isDotCom = usesGitHubCom(project.host.env);
  return wizard.text({
    prompt: `Paste a token that may write the repository's contents, issues and pull requests.${isDotCom ? ` [Make one](${tokenPage}).` : ''}`,
    page: isDotCom ? { title: "Open GitHub's page for tokens", address: tokenPage } : undefined,
    value: login?.way === 'paste' ? login.token : undefined,
    isSecret: true,
    async check(token) {
      const problem = await attempt(setting, () => Promise.resolve(token));
      return (
        problem && `${problem.cause} ${isTransient(problem) ? 'Enter tries again.' : 'Paste another token.'}`
      );
    },
  });
}
