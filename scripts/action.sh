#!/usr/bin/env bash
# The steps of the GitHub Action: `locate`, `build`, `helm` and `check`. Everything comes in through
# the environment, as action.yml sets it. Runs on macOS's bash 3.2, with curl, git and jq.
set -euo pipefail

# The programs that this script starts have no use for the token.
token=${INPUT_TOKEN:-}
unset INPUT_TOKEN

# The commits of one push whose pull requests are looked up.
readonly MOST_COMMITS=50
# The seconds to wait before each further try of a request.
readonly PAUSES=(1 3 9)

# The helm for a runner that has none, with the checksums from its release notes.
readonly HELM_VERSION=v4.2.0
readonly HELM_SUMS="\
97dbeb971be4ac4b27e3839976d9564c0fb35c6f3b1da89dd1e292d236af4096 Linux-X64 linux-amd64
1f8de130dfbd04de64978e7b852a7a547be1404956a366608276d2520b678670 Linux-ARM64 linux-arm64
1376ea697140e4db316736e760d5a47d12afc1524dce704476ef06fd7fdeddc6 macOS-X64 darwin-amd64
f13f959015447b6bc309f9fd506509926543988a39035c088b52522ec95e2acb macOS-ARM64 darwin-arm64"

# Writes one line to the log. The text may quote an input, so it must not start a command.
say() {
  local text=${1//[[:cntrl:]]/ }
  printf 'kcheck: %s\n' "${text//'##['/## [}"
}

die() {
  local text=${1//[[:cntrl:]]/ }
  printf '::error title=kcheck::%s\n' "${text//\%/%25}"
  exit 2
}

output() {
  [[ $2 != *[[:cntrl:]]* ]] || die "The output $1 would hold a control character."
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

is_on() {
  case $2 in
    true) return 0 ;;
    false) return 1 ;;
    *) die "The input $1 must be true or false." ;;
  esac
}

event() {
  jq -r "$1" "$GITHUB_EVENT_PATH"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# request URL [CURL-OPTION...] prints the answer. It returns 3 if there is no such thing, 4 if the
# token may not have it, and 1 for any other failure, which it logs.
request() {
  local url=$1 answer status pause
  shift
  answer=$(mktemp "$RUNNER_TEMP/kcheck-answer.XXXXXX")
  for pause in "${PAUSES[@]}" ""; do
    # The token goes through a pipe, since others can read a command line.
    status=$({ [[ -z $token ]] || printf 'Authorization: Bearer %s\n' "$token"; } |
      curl --silent --location --connect-timeout 20 --max-time 300 --header @- \
        --output "$answer" --write-out '%{http_code}' "$@" "$url") || status=000
    # A POST that timed out may have arrived all the same.
    [[ $status =~ ^(000|408|429|5..)$ && -n $pause && " $* " != *" POST "* ]] || break
    sleep "$pause"
  done
  case $status in
    2??) cat "$answer" ;;
    404) return 3 ;;
    000) say "$url did not answer." >&2 && return 1 ;;
    401 | 403) say "$url answered with status $status." >&2 && return 4 ;;
    *) say "$url answered with status $status." >&2 && return 1 ;;
  esac
}

# api PATH [CURL-OPTION...]
api() {
  request "$GITHUB_API_URL/$1" --header 'Accept: application/vnd.github+json' "${@:2}"
}

# Prints each item of a list that comes in pages.
api_items() {
  local page items
  for ((page = 1; page <= 30; page++)); do
    items=$(api "$1?per_page=100&page=$page") || return
    jq -c '.[]' <<<"$items"
    [[ $(jq length <<<"$items") == 100 ]] || break
  done
}

# Getting the program

# Whether the Action's ref is the release `$1`: by name, or as a commit id or a moving tag.
is_release() {
  [[ -n $ACTION_REPOSITORY && $ACTION_REF =~ ^[A-Za-z0-9._/-]+$ ]] || return 1
  [[ $ACTION_REF != "$1" ]] || return 0
  local own released
  own=$(api "repos/$ACTION_REPOSITORY/commits/$ACTION_REF" | jq -er .sha) || return 1
  released=$(api "repos/$ACTION_REPOSITORY/commits/$1" | jq -er .sha) || return 1
  [[ $own == "$released" ]]
}

# Whether the runner took the Action from github.com, though the job is on another server. A
# repository that the token cannot see may still be here, so only the lack of its owner tells.
is_from_public_server() {
  local status=0
  [[ $GITHUB_SERVER_URL != "$PUBLIC_SERVER_URL" && -n $ACTION_REPOSITORY ]] || return 1
  api "users/${ACTION_REPOSITORY%/*}" >/dev/null || status=$?
  ((status == 3))
}

# asset TAG NAME prints a file of a release. Only the API serves those of a private repository,
# and without a token it allows few requests.
asset() {
  local releases=repos/$ACTION_REPOSITORY/releases id
  if [[ -z $token ]]; then
    request "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$1/$2"
  else
    id=$(api "$releases/tags/$1" | jq -er --arg name "$2" '.assets[] | select(.name == $name).id') &&
      request "$GITHUB_API_URL/$releases/assets/$id" --header 'Accept: application/octet-stream'
  fi
}

# download TAG FOLDER. Returns 1 if the release has nothing for this runner.
download() {
  local archive expected
  archive=$(tr '[:upper:]' '[:lower:]' <<<"kcheck-$RUNNER_OS-$RUNNER_ARCH.tar.gz")
  expected=$(asset "$1" SHA256SUMS | awk -v name="$archive" '$2 == name { print $1 }')
  [[ -n $expected ]] || return 1
  asset "$1" "$archive" >"$2/$archive" || die "Could not download $archive of release $1."
  [[ $(sha256 <"$2/$archive") == "$expected" ]] ||
    die "$archive of release $1 does not match its checksum, so it was not run."
  tar -xzf "$2/$archive" -C "$2" kcheck || die "$archive of release $1 could not be unpacked."
}

source_digest() (
  cd "$GITHUB_ACTION_PATH"
  find . \( -name .git -o -path ./target \) -prune -o -type f -print0 | LC_ALL=C sort -z |
    xargs -0 git hash-object --no-filters -- | sha256
)

locate() {
  local binary tag digest
  if [[ -n $INPUT_BINARY ]]; then
    binary=$(type -P -- "$INPUT_BINARY") || die "The input binary names no program: $INPUT_BINARY"
    [[ $binary == /* ]] || binary=$PWD/$binary
    output binary "$binary"
    return
  fi
  # A cache is restored only to the path that it was saved from, so this one is fixed.
  binary=$RUNNER_TEMP/kcheck-program/kcheck
  mkdir -p "${binary%/*}"
  output binary "$binary"
  tag=v$(awk -F '"' '/^version = / { print $2; exit }' "$GITHUB_ACTION_PATH/Cargo.toml")
  if is_from_public_server; then
    # The token is for the job's own server, and must reach no other.
    GITHUB_SERVER_URL=$PUBLIC_SERVER_URL GITHUB_API_URL=$PUBLIC_API_URL token=
  fi
  if is_release "$tag" && download "$tag" "${binary%/*}"; then
    say "using release $tag."
  else
    say "found no release for this ref and runner, so the Action's own source is used."
    digest=$(source_digest)
    output cache-key "kcheck-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest"
  fi
}

build() {
  command -v cargo >/dev/null ||
    die "Building kcheck needs Rust. Install it first, use a release's tag, or set the input binary."
  # From here, the toolchain file and the Cargo settings of the repository under check do not apply.
  cd "$GITHUB_ACTION_PATH"
  cargo build --release --locked --bin kcheck --target-dir "$RUNNER_TEMP/kcheck-target"
  cp "$RUNNER_TEMP/kcheck-target/release/kcheck" "$KCHECK"
}

# Charts

chart_cache() {
  case $RUNNER_OS in
    macOS) echo "$HOME/Library/Caches/kcheck/charts" ;;
    *) echo "${XDG_CACHE_HOME:-$HOME/.cache}/kcheck/charts" ;;
  esac
}

# install_helm FOLDER. Returns 1 if it cannot be had.
install_helm() {
  local expected platform archive=$1/helm.tar.gz
  read -r expected _ platform < <(grep " $RUNNER_OS-$RUNNER_ARCH " <<<"$HELM_SUMS") || return 1
  mkdir -p "$1"
  request "$HELM_RELEASES_URL/helm-$HELM_VERSION-$platform.tar.gz" >"$archive" || return 1
  [[ $(sha256 <"$archive") == "$expected" ]] ||
    die "helm $HELM_VERSION does not match its checksum, so it was not run."
  tar -xzf "$archive" -C "$1" --strip-components=1 "$platform/helm"
}

# Whether the runner could pull a private chart. GitHub's own runners have a login to Docker Hub.
has_logins() {
  local config=${HELM_CONFIG_HOME:-${XDG_CONFIG_HOME:-$HOME/.config}/helm}
  [[ $RUNNER_OS != macOS || -d $config ]] || config=$HOME/Library/Preferences/helm
  grep -qs 'password: [^"]' "${HELM_REPOSITORY_CONFIG:-$config/repositories.yaml}" ||
    { cat "${HELM_REGISTRY_CONFIG:-$config/registry/config.json}" \
      "${DOCKER_CONFIG:-$HOME/.docker}/config.json" 2>/dev/null || true; } |
    jq -es 'map((.auths, .credHelpers) // {} | to_entries[]
      | select(.value.auth? // "" | @base64d | startswith("githubactions:") | not)) != []' >/dev/null
}

prepare_helm() {
  is_on charts "$INPUT_CHARTS" || return 0
  git grep --quiet -I -e HelmRelease -e helmCharts -e argoproj.io -- :/ || return 0
  if ! command -v helm >/dev/null; then
    if install_helm "$RUNNER_TEMP/kcheck-helm"; then
      output folder "$RUNNER_TEMP/kcheck-helm"
    else
      say "could not install helm, so charts are not rendered."
    fi
  fi
  # A run from a fork can read the repository's caches.
  [[ $(event .repository.private) == true ]] || ! has_logins || return 0
  output cache "$(chart_cache)"
  # It starts afresh each month, so that old versions do not pile up.
  output cache-key "kcheck-charts-$(date -u +%Y-%m)-"
}

# Prints the options that permit charts. A pull request must not aim the runner at a new host.
chart_options() {
  local hosts=base
  case $GITHUB_EVENT_NAME in push | schedule | workflow_dispatch) hosts+=,head ;; esac
  hosts=$({ echo "$hosts"; lines_of "$INPUT_FETCH_FROM"; } | paste -sd , -)
  # By itself, a --fetch of the user's own permits any host.
  if [[ -n $INPUT_FETCH_FROM ]] || ! grep -qxe --fetch <<<"$(lines_of "$INPUT_ARGS")"; then
    echo "--fetch-from=$hosts"
  fi
  [[ $INPUT_CHARTS == false ]] || printf '%s\n' --enable-helm --fetch
}

# Asks for the charts to be saved, if there are new ones.
keep_charts() {
  local archives key
  [[ -n $CHARTS_KEY ]] && archives=$(cd "$(chart_cache)" 2>/dev/null && find . -name '*.tgz') || return 0
  key=$CHARTS_KEY$(LC_ALL=C sort <<<"$archives" | sha256)
  [[ -z $archives || $key == "$CHARTS_RESTORED" ]] || output charts-key "$key"
}

# Preparing the check

# fetch DEPTH, with object ids or refspecs on stdin
fetch() (
  local options=(--quiet --no-tags --no-recurse-submodules --no-auto-gc --stdin) basic
  # A depth would cut the history of a full clone short for later steps.
  [[ $(git rev-parse --is-shallow-repository) == false ]] || options+=("--depth=$1")
  # The checkout may have kept no credentials.
  if [[ -n $token ]] && ! git config --get-urlmatch http.extraheader "$GITHUB_SERVER_URL/" >/dev/null; then
    basic=$(printf 'x-access-token:%s' "$token" | base64 | tr -d '\n')
    export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" \
      GIT_CONFIG_VALUE_0="Authorization: Basic $basic"
  fi
  GIT_TERMINAL_PROMPT=0 git fetch "${options[@]}" origin
)

# Fetches more and more of the default branch and of the head, until kcheck sees where they part.
fetch_fork_point() {
  local depth branch
  for depth in 100 2000 2147483647; do
    branch=$("$KCHECK" ci-base | sed -n 's|^refs/heads/||p') || return 0
    [[ -n $branch ]] || return 0
    printf '%s\n' "+refs/heads/$branch:refs/remotes/origin/$branch" "$(git rev-parse HEAD)" |
      fetch "$depth" || say "could not fetch $branch."
  done
}

# Fetches what kcheck asks for, until it asks for nothing new: one commit can lead to another.
# What to do without a base is for kcheck to say, so a failure here ends nothing.
fetch_base() {
  local tried=$1/tried tip ids id
  tip=$(event '.pull_request.head.sha // "none"')
  echo none >"$tried"
  [[ $GITHUB_EVENT_NAME != push ]] || fetch_fork_point
  while ids=$("$KCHECK" ci-base | grep -v '^refs/' | grep -vxFf "$tried"); do
    echo "$ids" >>"$tried"
    if [[ $ids == *"$tip"* ]]; then
      # In one request, rather than one for each commit.
      fetch "$(event .pull_request.commits)" <<<"$tip" || true
      ids=$(grep -vxF "$tip" <<<"$ids") || continue
    fi
    # One id that is gone, as after a force push, fails all that are asked for with it.
    fetch 1 <<<"$ids" 2>/dev/null || for id in $(head -n 5 <<<"$ids"); do
      fetch 1 <<<"$id" || say "could not fetch $id."
    done
  done
}

# or_missed COMMAND... goes on after a failure, and notes its status in the file `$missed`.
or_missed() {
  "$@" || echo "$?" >>"$missed"
}

# The numbers of the pull requests that this event brings.
pull_requests() {
  local commit
  case $GITHUB_EVENT_NAME in
    pull_request*) event .pull_request.number ;;
    merge_group) event '.merge_group.head_ref | capture("/pr-(?<n>[0-9]+)-[0-9a-f]+$").n' ;;
    push)
      for commit in $(event "[.commits[]?.id] - [.after] + [.after] | .[-$MOST_COMMITS:][]"); do
        # Anyone can open a pull request from a fork that holds the commit.
        or_missed api "repos/$GITHUB_REPOSITORY/commits/$commit/pulls" |
          jq --arg own "$GITHUB_REPOSITORY" \
            '.[] | select(.merged_at or (.state == "open" and .head.repo.full_name == $own)).number'
        # A server that is down, or a token that may not read, stays so.
        (($(wc -l <"$missed") < 3)) || break
      done
      ;;
  esac
}

# Prints the texts that may hold waivers. An event has the description only as it was then, or not
# at all, and a shallow clone or a squash has lost the commit messages.
waiver_texts() {
  local number pulls=repos/$GITHUB_REPOSITORY/pulls
  for number in $(pull_requests | sort -u); do
    # A comment that one text leaves open must not hide the next.
    or_missed api "$pulls/$number" | jq -r '.body // "", "-->"'
    or_missed api_items "$pulls/$number/commits" | jq -r '.commit.message, "-->"'
  done
}

# read_waivers FOLDER keeps whatever can be read, and says what to do about the rest.
read_waivers() {
  local missed=$1/missed advice="Run the job again."
  : >"$missed"
  or_missed waiver_texts >"$1/waivers"
  export KCHECK_PULL_REQUEST_BODY_FILE=$1/waivers
  [[ -s $missed ]] || return 0
  if grep -qx '[34]' "$missed"; then advice="Grant pull-requests: read."; fi
  say "could not read all of the pull requests, so waivers in them may be missed. $advice"
}

# Prints the lines of an input, trimmed, without the empty ones.
lines_of() {
  sed -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e '/^$/d' <<<"$1"
}

# Publishing the result

# comment MARKDOWN-FILE IS-WORTH-POSTING
comment() {
  local marker="<!-- kcheck: $INPUT_CATEGORY -->" issues=repos/$GITHUB_REPOSITORY/issues
  local number login id
  number=$(event '.pull_request.number // empty')
  [[ -n $number ]] || return 0
  # Only a person's token has a user. Somebody else's comment is not ours, whatever it says.
  login=$(api user 2>/dev/null | jq -r .login) || login=
  id=$(api_items "$issues/$number/comments" | jq -s --arg marker "$marker" --arg login "$login" '
    map(select(if $login == "" then .user.type == "Bot" else .user.login == $login end)
      | select(.body // "" | startswith($marker))) | .[0].id // empty') || return
  jq -Rs --arg marker "$marker" '{body: "\($marker)\n\(.)"}' "$1" >"$1.json"
  local send=(--header 'Content-Type: application/json' --data-binary "@$1.json")
  if [[ -n $id ]]; then
    api "$issues/comments/$id" --request PATCH "${send[@]}" >/dev/null
  elif [[ $2 == true ]]; then
    api "$issues/$number/comments" --request POST "${send[@]}" >/dev/null
  fi
}

# publish FOLDER
publish() {
  # The last line repeats the closing line of the log.
  sed '$d' "$1/annotations"
  jq -r '.summary | {errors, warnings, notes, waived, "not-checked": .not_checked}
    | to_entries[] | "\(.key)=\(.value)"' "$1/kcheck.json" >>"$GITHUB_OUTPUT"
  output json-file "$1/kcheck.json"
  output sarif-file "$1/kcheck.sarif"
  output markdown-file "$1/kcheck.md"
}

# Runs kcheck with these options, then those of the input `args` on stdin, then the paths.
run_check() {
  local arguments=(check "$@") line
  while IFS= read -r line; do arguments+=("$line"); done < <(chart_options)
  while IFS= read -r line; do arguments+=("$line"); done
  arguments+=(--)
  while IFS= read -r line; do arguments+=("$line"); done < <(lines_of "$INPUT_PATHS")
  "$KCHECK" "${arguments[@]}"
}

# The input `args` without the options that choose a base or write a report.
args_for_any_base() {
  lines_of "$INPUT_ARGS" | awk '
    /^--(base|base-dir|report)$/ { getline; next }
    !/^--(base=|base-dir=|report=|staged$)/'
}

# prepare_upload FOLDER
prepare_upload() {
  local sarif=$1/kcheck.sarif
  # A merge queue's branch may be gone before the upload arrives.
  [[ $GITHUB_REF != refs/heads/gh-readonly-queue/* ]] || return 0
  # Code scanning closes each alert that a branch's next upload lacks, so that must hold them all.
  if [[ $GITHUB_REF == "refs/heads/$(event .repository.default_branch)" ]]; then
    sarif=$1/all.sarif
    args_for_any_base | run_check --all "--report=sarif=$sarif" >/dev/null || true
    [[ -s $sarif ]] || die "kcheck could not check the whole repository for code scanning."
  fi
  # Code scanning does not read suppressions, and would open an alert for each waived finding.
  jq '.runs[].results |= map(select(.suppressions | not))' "$sarif" >"$1/upload.sarif"
  output upload-file "$1/upload.sarif"
  output checkout "$(git rev-parse --show-toplevel)"
}

check() {
  local wants_comment=false wants_upload=false is_worth_posting=false status=0 folder
  if is_on comment "$INPUT_COMMENT"; then wants_comment=true; fi
  if is_on upload-sarif "$INPUT_UPLOAD_SARIF"; then wants_upload=true; fi
  [[ $INPUT_CATEGORY =~ ^[A-Za-z0-9._/-]+$ ]] ||
    die "The input category may hold only letters, digits and . _ / -"
  folder=$(mktemp -d "$RUNNER_TEMP/kcheck.XXXXXX")

  PATH=${HELM_FOLDER:+$HELM_FOLDER:}$PATH
  fetch_base "$folder"
  read_waivers "$folder"
  CLICOLOR_FORCE=1 run_check --diff "--fail-on=$INPUT_FAIL_ON" "--report=github=$folder/annotations" \
    "--report=json=$folder/kcheck.json" "--report=sarif=$folder/kcheck.sarif" \
    "--report=markdown=$folder/kcheck.md" < <(lines_of "$INPUT_ARGS") || status=$?

  if ((status <= 1)) && [[ -s $folder/kcheck.json ]]; then
    publish "$folder"
    is_worth_posting=$(jq '.findings + .waived + .changes | length > 0' "$folder/kcheck.json")
  else
    # An earlier comment must not go on saying that all is well.
    status=2
    printf '## kcheck could not do its job\n\nNothing was checked. The log says why.\n' \
      >"$folder/kcheck.md"
  fi
  output exit-code "$status"
  keep_charts
  cat "$folder/kcheck.md" >>"$GITHUB_STEP_SUMMARY"
  if [[ $wants_comment == true ]]; then
    comment "$folder/kcheck.md" "$is_worth_posting" || case $? in
      3 | 4) say "could not comment. That needs pull-requests: write, which a fork's run never has." ;;
      *) say "could not comment." ;;
    esac
  fi
  ((status != 2)) || die "kcheck could not do its job, and nothing was checked. The log says why."
  if [[ $wants_upload == true ]]; then prepare_upload "$folder"; fi
  exit "$status"
}

for program in curl git jq; do
  command -v "$program" >/dev/null || die "The Action needs $program on the runner."
done
case ${1:-} in
  locate) locate ;;
  build) build ;;
  helm) prepare_helm ;;
  check) check ;;
  *) die "Usage: action.sh locate|build|helm|check" ;;
esac
