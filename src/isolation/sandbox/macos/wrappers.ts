// Small scripts that come first on a process's PATH, for programs that would otherwise use a path that the sandbox blocks.

export const quote = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/**
 * A worktree's `.git` file points to the real git folder, which the sandbox blocks. The process has a private copy of
 * that folder below `mirror`, which mirror.ts creates. This script points git at the copy, and leaves alone any other
 * repository, such as one that a test makes.
 *
 * Git puts its exec path first on a hook's PATH, which would bypass this script. So GIT_EXEC_PATH is set to `bin`.
 *
 * Git would follow a submodule's `.git` file to the blocked folder and fail, so submodules are marked as unchanged.
 */
export const gitWrapper = (git: string, bin: string, mirror: string) => `#!/bin/sh
git=${quote(git)} bin=${quote(bin)} mirror=${quote(mirror)}
find_folders() (
  unset CDPATH
  while :; do
    case $1 in
      -C) cd -P -- "\${2:-.}" && shift 2 || exit ;;
      -c | --namespace | --config-env) shift 2 || exit ;;
      --git-dir* | --work-tree* | --bare | init | clone) exit 1 ;;
      -*) shift ;;
      *) break ;;
    esac
  done
  cd -P . || exit
  until [ -e .git ]; do
    if [ "$PWD" = / ] || { [ -f HEAD ] && [ -d objects ]; }; then exit 1; fi
    cd .. || exit
  done
  top=$PWD
  [ -f .git ] && read -r _ named <.git || exit
  case $named in /*) ;; *) named=$top/$named ;; esac
  cd -L "$mirror$named" && cd -P . && printf '%s//%s' "$PWD" "$top"
)
if [ -z "$GIT_DIR" ] && folders=$(find_folders "$@" 2>/dev/null); then
  export GIT_DIR="\${folders%%//*}" GIT_WORK_TREE="\${folders#*//}"
  [ -e "$bin/git-sh-setup" ] || (
    /bin/ln -s "$("$git" --exec-path)"/git-* "$bin"
    [ -d "$GIT_DIR/modules" ] && cd "$GIT_WORK_TREE" &&
      "$git" ls-files --stage | /usr/bin/awk -F '\\t' '/^160000/ { print $2 }' | "$git" update-index --assume-unchanged --stdin
  ) 2>/dev/null
  export GIT_EXEC_PATH="$bin"
fi
exec "$git" "$@"
`;

/** Without a template, macOS's `mktemp` ignores TMPDIR. */
export const mktempWrapper = `#!/bin/sh
flags= prefix=tmp
while getopts :dqut: flag; do
  case $flag in
    t) prefix=$OPTARG ;;
    [dqu]) flags="$flags -$flag" ;;
    *) exec /usr/bin/mktemp "$@" ;;
  esac
done
[ $# -lt $OPTIND ] || exec /usr/bin/mktemp "$@"
exec /usr/bin/mktemp $flags "$TMPDIR/$prefix.XXXXXXXXXX"
`;
