// Where programs keep credentials. The sandbox shows nothing of the home folder unless it is asked to, so this list
// is a second defence: these places stay hidden even inside a folder that is shown. It also tells which denials
// and openings are about a credential.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../model/ports/processes.ts';
import { covers, statOf } from './mounts.ts';

const words = (text: string) => text.trim().split(/\s*,\s*/);

const inHome = words(`
  .ssh, .gnupg, .netrc, .git-credentials, .password-store, .pki, .vault-token, .pgpass, .my.cnf, .env,
  .bash_history, .zsh_history, .aws, .azure, .oci, .boto, .s3cfg, .terraform.d/credentials.tfrc.json,
  .terraformrc, .pulumi/credentials.json, .fly/config.yml, .docker, .kube, .minikube, .mozilla, .thunderbird,
  .var/app, .claude, .claude.json, .codex, .gemini, .copilot, .cursor, .aider.conf.yml, .npmrc, .yarnrc,
  .yarnrc.yml, .bunfig.toml, .pypirc, .gem/credentials, .bundle/config, .cargo/credentials,
  .cargo/credentials.toml, .m2/settings.xml, .m2/settings-security.xml, .gradle/gradle.properties,
  .sbt/.credentials, .ivy2/.credentials, .nuget/NuGet, .dotnet/corefx, .composer/auth.json, .hex/hex.config,
  .cache/git/credential, .git-credential-cache, .cache/huggingface/token, .vscode-server/data, snap,
  Library/Keychains, Library/Cookies, Library/Safari, Library/Application Support/Google,
  Library/Application Support/Firefox, Library/Application Support/Microsoft Edge,
  Library/Application Support/BraveSoftware, Library/Application Support/Code`);

const inConfigFolder = words(`
  gh, hub, glab-cli, git/credentials, gcloud, doctl, rclone, op, sops, helm, containers, google-chrome, chromium,
  microsoft-edge, BraveSoftware, mozilla, Code, Cursor, github-copilot, opencode, claude, pip, pnpm, uv/uv.toml,
  pypoetry/auth.toml, composer/auth.json, configstore`);

const inDataFolder = words('keyrings, kwalletd, opencode, gem/credentials, uv/credentials');

/** Only root can read most of these, but tflo may run as root. */
const inSystem = words(`
  /etc/shadow, /etc/shadow-, /etc/gshadow, /etc/gshadow-, /etc/ssh, /etc/ssl/private, /etc/pki/tls/private,
  /etc/letsencrypt, /etc/krb5.keytab, /etc/kubernetes, /etc/rancher, /etc/docker, /etc/wireguard,
  /etc/NetworkManager/system-connections, /etc/apt/auth.conf, /etc/apt/auth.conf.d, /run/secrets,
  /Library/Keychains`);

/** Variables that hold the path of a credential, or of a socket that hands credentials out. */
export const credentialPathVariables = words(`
  SSH_AUTH_SOCK, GNUPGHOME, NETRC, GH_CONFIG_DIR, DOCKER_CONFIG, DOCKER_CERT_PATH, KUBECONFIG,
  AWS_SHARED_CREDENTIALS_FILE, AWS_CONFIG_FILE, AWS_WEB_IDENTITY_TOKEN_FILE, AZURE_CONFIG_DIR, CLOUDSDK_CONFIG,
  GOOGLE_APPLICATION_CREDENTIALS, PGPASSFILE, PASSWORD_STORE_DIR, CLAUDE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME`);

export function credentialPaths(env: Environment, homes: readonly string[]): string[] {
  const below = (folders: (string | undefined)[], names: string[]) =>
    folders.flatMap((folder) => (folder ? names.map((name) => path.join(folder, name)) : []));
  return [
    ...below([...homes], inHome),
    ...below([env.XDG_CONFIG_HOME, ...below([...homes], ['.config'])], inConfigFolder),
    ...below([env.XDG_DATA_HOME, ...below([...homes], ['.local/share'])], inDataFolder),
    ...below([env.CARGO_HOME], ['credentials', 'credentials.toml']),
    ...credentialPathVariables.flatMap((name) => env[name]?.split(path.delimiter) ?? []),
    ...inSystem,
  ].filter((file) => path.isAbsolute(file));
}

const credentialName =
  /(^|\/)(\.env(\.[\w.]+)?|id_(rsa|ecdsa|ed25519)\w*|\.?(credentials?|secrets?|tokens?)(\.\w+)?|[^/]+\.(key|p12|pfx|jks|kdbx))(\/|$)/i;

/** Whether the path is a credential, is inside a folder of them, or is a folder that contains one of `paths`. */
export function exposesCredentials(file: string, paths: readonly string[]): boolean {
  return credentialName.test(file) || paths.some((each) => covers(each, file) || covers(file, each));
}

const credentialInText =
  /PRIVATE KEY|:\/\/[^\s/:@]+:[^\s/@]+@|(pass(word|wd)?|secret|token|(api|access)[_-]?key|"key)["']?[ \t]*[:=][ \t]*["']?[^\s"']{6}/i;

/** A larger file is data, and not settings or a key. */
const maxCredentialBytes = 64 * 1024;

/** No list knows every tool, so a small file is also judged by what it holds. */
export function containsCredential(file: string): boolean {
  const found = statOf(file);
  if (!found?.isFile() || found.size > maxCredentialBytes) return false;
  try {
    return credentialInText.test(readFileSync(file, 'latin1'));
  } catch {
    return false;
  }
}

/** Whoever can connect to one of these sockets can sign with the user's keys, or start programs outside the sandbox. */
export function isDangerousSocket(file: string): boolean {
  return /docker|podman|containerd|crio|lxd|incus|libvirt|snapd|ssh|gpg|agent|keyring|systemd|bus\b|tmux|screen|X11|wayland|vscode|credential/i.test(
    file,
  );
}
