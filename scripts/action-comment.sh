#!/usr/bin/env bash
# Keeps one comment on the pull request up to date, through GitHub's REST API. A comment that cannot
# be written fails nothing: a fork's token may only read.
#
#   scripts/action-comment.sh FILE
#
# Each project of a repository has its own comment, by $INPUT_WORKING_DIRECTORY.
set -euo pipefail
number=$(jq -r '.pull_request.number // empty' "$GITHUB_EVENT_PATH")
[[ -n $number ]] || exit 0
issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
mark="<!-- profile-hot-path $(sha256sum <<<"${INPUT_WORKING_DIRECTORY:-.}" | cut -c-12) -->"

# The token stays off the command line, where other processes could read it.
api() {
	curl --fail --silent --show-error --max-time 60 --request "$1" --url "$2" \
		--header @<(echo "Authorization: Bearer $INPUT_TOKEN") \
		--header 'Accept: application/vnd.github+json' \
		--header 'X-GitHub-Api-Version: 2022-11-28' "${@:3}"
}

# Anyone can write the mark, so the comment must also be this token's. A workflow's own has no user.
find_comment() {
	local author page comments
	author=$(api GET "$GITHUB_API_URL/user" 2>/dev/null | jq -r '.login // empty') || author=
	for ((page = 1; ; page++)); do
		comments=$(api GET "$issues/$number/comments?per_page=100&page=$page") || return
		jq -er --arg mark "$mark" --arg author "$author" 'first(.[] | select(
			(.body // "" | startswith($mark)) and
			if $author == "" then .user.type == "Bot" else .user.login == $author end) | .id)' \
			<<<"$comments" | grep . && return
		(($(jq length <<<"$comments") == 100)) || return 0
	done
}

write_comment() {
	local id method=POST url=$issues/$number/comments
	id=$(find_comment) || return
	[[ -z $id ]] || method=PATCH url=$issues/comments/$id
	# An earlier verdict must not stand for a run that has none.
	{ cat "$1" 2>/dev/null || echo "The comparison could not be made. The job's log says why."; } |
		jq -Rs --arg mark "$mark" '{body: ($mark + "\n" + .)}' |
		api "$method" "$url" --header 'Content-Type: application/json' --data-binary @- >/dev/null
}

write_comment "$1" || echo "::notice::The report could not be put in a comment, so it is only in" \
	"this job's summary. That needs 'pull-requests: write', which a fork's token never has."
