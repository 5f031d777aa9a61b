# shellcheck shell=bash
# How discover.sh and own.sh run a Catch2 program. The caller sets $adapter.

# run_catch REPORT SAMPLES WARM_UP_MS WORD... leaves report.awk's lines in REPORT.
run_catch() {
	local report=$1 samples=$2 warm_up_ms=$3 status=0
	shift 3
	: >"$report.xml"
	"$@" --reporter xml --out "$report.xml" --benchmark-no-analysis --benchmark-samples "$samples" \
		--benchmark-warmup-time "$warm_up_ms" </dev/null >&2 || status=$?
	LC_ALL=C awk -f "${adapter:?}/report.awk" "$report.xml" >"$report"
	rm "$report.xml"
	return $status
}
