#!/usr/bin/env bash
# Prints where a workflow can fetch this source: an https URL and a commit. It prints nothing unless
# this is a clone whose origin is on a server. A password in the URL is left out.
set -euo pipefail
cd "$(dirname "$0")/.."
url=$(git --git-dir=.git config remote.origin.url 2>/dev/null) || exit 0
commit=$(git --git-dir=.git rev-parse --verify --quiet HEAD) || exit 0

host='([[:alnum:].-]+)' path='([[:alnum:]._~/-]+)$'
web="^https://([^/]*@)?([[:alnum:].:-]+)/$path"
ssh="^(ssh://)?[^/@:]+@$host(:[0-9]+/|[:/])$path"
if [[ $url =~ $web ]]; then
	echo "https://${BASH_REMATCH[2]}/${BASH_REMATCH[3]} $commit"
elif [[ $url =~ $ssh ]]; then
	echo "https://${BASH_REMATCH[2]}/${BASH_REMATCH[4]} $commit"
fi
