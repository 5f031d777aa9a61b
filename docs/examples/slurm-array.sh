#!/usr/bin/env bash
# Compares two revisions as a Slurm array, then merges the shards. Run it in the project's folder,
# on a file system that the nodes share, with profile-hot-path on the PATH:
#
#   slurm-array.sh BASE HEAD [SHARDS]
set -euo pipefail

# Commits, so that a branch which moves while the jobs wait does not split them.
BASE=$(git rev-parse --verify "${1:?give BASE}^{commit}")
HEAD=$(git rev-parse --verify "${2:?give HEAD}^{commit}")
SHARDS=${3:-8}
mkdir -p .artifacts
FOLDER=$(mktemp -d .artifacts/slurm-XXXXXX)
export BASE HEAD SHARDS FOLDER

# Add --constraint to keep to one kind of node. Each task builds in a cache of its own.
array=$(sbatch --parsable --array="1-$SHARDS" --exclusive --output="$FOLDER/%a.log" <<'JOB'
#!/usr/bin/env bash
XDG_CACHE_HOME=$(mktemp -d) || exit
export XDG_CACHE_HOME
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT
profile-hot-path compare "$BASE" "$HEAD" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" \
	--save "$FOLDER/$SLURM_ARRAY_TASK_ID.json"
JOB
)

# After any outcome, so that merge names a missing shard. --wait gives its exit code.
echo "The report will be in $FOLDER/gate.log"
sbatch --wait --dependency="afterany:${array%%;*}" --output="$FOLDER/gate.log" <<'JOB'
#!/usr/bin/env bash
profile-hot-path merge "$FOLDER"/*.json --markdown "$FOLDER/gate.md"
JOB
