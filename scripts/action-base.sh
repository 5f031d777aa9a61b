#!/usr/bin/env bash
# The step of action.yml that fetches the base, and writes `base` to $GITHUB_OUTPUT. The step that
# measures has no token, so this one must leave nothing to be fetched.
# shellcheck source=scripts/action-common.sh
source "$(dirname "$0")/action-common.sh"

# In the environment, so that it is in no file and on no command line.
configure() {
	local count=${GIT_CONFIG_COUNT:-0}
	export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

# As actions/checkout does. If that left its own credentials, they are the ones that worked.
use_token() {
	local server=${GITHUB_SERVER_URL:-} token=${INPUT_CHECKOUT_TOKEN:-} header
	[[ -n $server && -n $token ]] && ! git config core.sshCommand >/dev/null || return 0
	header=$(git config --get-urlmatch http.extraHeader "$server/") ||
		header="Authorization: basic $(printf 'x-access-token:%s' "$token" | base64 -w 0)"
	# An empty value drops the earlier ones: a server refuses two.
	configure "http.$server/.extraHeader" ""
	configure "http.$server/.extraHeader" "$header"
	configure "url.$server/.insteadOf" "git@${server#*://}:"
}

fetch() {
	git fetch --quiet --no-tags --no-recurse-submodules "$@"
}

commit_of() {
	git rev-parse --quiet --verify --end-of-options "$1^{commit}"
}

# A checkout has one commit and no other branch, unless the workflow asked for more.
find_base() {
	if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
		fetch --unshallow origin "$(git rev-parse HEAD)" || return
	fi
	commit_of "$1" || commit_of "origin/$1" ||
		{ fetch --end-of-options origin "$1" && commit_of FETCH_HEAD; }
}

# A partial clone, and Git LFS, fetch a file when it is first checked out.
fetch_files() {
	git config remote.origin.promisor >/dev/null ||
		git grep --quiet filter=lfs "$1" -- ':/*.gitattributes' || return 0
	mkdir -p "$scratch/tree"
	GIT_INDEX_FILE=$scratch/index git --work-tree="$scratch/tree" -c core.sparseCheckout=false \
		read-tree --reset -u "$1"
	rm -rf "$scratch/index" "$scratch/tree"
}

# A submodule's URL may be relative to that of the repository which holds it.
whole_url() {
	local url=$1 above=${2%/}
	[[ $url == ./* || $url == ../* ]] || above=
	for (( ; ; )); do
		case $url in
		./*) url=${url#./} ;;
		../*) url=${url#../} above=${above%/*} ;;
		*) break ;;
		esac
	done
	echo "${above:+$above/}$url"
}

# Makes sure that the current repository has a commit, which is at a URL or at its origin.
fetch_commit() {
	local depth=(--depth=1)
	# A whole clone stays whole.
	[[ $(git rev-parse --is-shallow-repository) == true ]] || ! commit_of HEAD >/dev/null || depth=()
	commit_of "$1" >/dev/null || fetch "${depth[@]}" --end-of-options "$2" "$1" ||
		fetch "${depth[@]}" origin "$1"
}

# fetch_submodules COMMIT URL FOLDER: those of the current repository, whose files are in FOLDER.
# They go where the runner looks for them (harness/bench/project/checkout.c).
fetch_submodules() {
	local modules entry name path commit url folder repository
	modules=$(git rev-parse --absolute-git-dir)/modules
	while IFS= read -r -d '' -u 3 entry; do
		name=${entry%%.path$'\n'*} name=${name#submodule.} path=${entry#*$'\n'} folder=$3/$path
		[[ /$name/ != */../* ]] || continue
		commit=$(git rev-parse --quiet --verify "$1:$path") || continue
		url=$(whole_url "$(git config --blob "$1:.gitmodules" "submodule.$name.url")" "$2")
		repository=$modules/$name
		if [[ -e $folder/.git ]]; then
			repository=$folder/.git
		elif [[ -d $folder && -z $(ls -A "$folder") ]]; then
			continue # The workflow did not check it out.
		fi
		(
			unset GIT_DIR GIT_WORK_TREE
			[[ -e $repository ]] || git init --quiet --bare "$repository"
			export GIT_DIR=$repository GIT_WORK_TREE=$scratch
			if GIT_PROTOCOL_FROM_USER=0 fetch_commit "$commit" "$url"; then
				fetch_files "$commit"
				fetch_submodules "$commit" "$(git ls-remote --get-url -- "$url")" "$folder"
			elif [[ -e $folder/.git ]]; then
				stop "cannot fetch $commit, which the base has in the submodule $path" \
					"if it is private, give the input \"checkout-token\""
			else
				# The change that removes a lost submodule must be able to pass.
				echo "::warning::Could not fetch the submodule $path, so the base is built without it."
				commit_of HEAD >/dev/null || rm -rf "$repository"
			fi
		)
	done 3< <(git config -z --blob "$1:.gitmodules" --get-regexp '^submodule\..*\.path$' 2>/dev/null)
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_TERMINAL_PROMPT=0
use_token
base=$(lines_of base)
# The first push of a branch has a commit of zeros before it: use the default branch.
[[ $base =~ ^0{40,}$ ]] && base=$(git ls-remote origin HEAD | cut -f1)
[[ -n $base && $base != *$'\n'* ]] ||
	stop "there is no base to compare with" "give the input \"base\", on one line"
if [[ ! -e $base ]]; then
	commit=$(find_base "$base") || stop "cannot fetch the base \"$base\"" \
		"check its name. If the checkout has a token of its own, give it as \"checkout-token\""
	# The event may name an older commit than the one that GitHub merged the pull request into.
	if [[ $base == "${PULL_REQUEST_BASE:-}" && $(commit_of HEAD) == "${GITHUB_SHA:-}" ]] &&
		commit_of HEAD^2 >/dev/null; then
		commit=$(commit_of HEAD^1)
	fi
	base=$(git merge-base "$commit" HEAD) ||
		stop "the base $commit shares no history with HEAD" "give another as the input \"base\""
	fetch_files "$base"
	fetch_submodules "$base" "$(git config remote.origin.url)" "$(git rev-parse --show-toplevel)"
fi
echo "base=$base" >>"$GITHUB_OUTPUT"
