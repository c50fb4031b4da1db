#!/usr/bin/env bash
# Times builds of the program on a full cluster: benches/busy.sh SCALE ROUNDS PROGRAM... See docs/performance.md.
set -euo pipefail
(($# >= 3)) || { echo "usage: $0 SCALE ROUNDS PROGRAM..." >&2; exit 2; }
scale=$1 rounds=$2 load=$(dirname "$0")/../fixtures/load
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 "$load/jobs.py" "$scale" >"$work/jobs.csv"
TIMEFORMAT='%U %S'

# Whether a summary has all that the first has. A later version may add keys, and name causes of waiting more truly.
agrees() {
  python3 -c 'import json, sys
def holds(old, new):
    if not isinstance(old, dict):
        return old == new
    return all("cause" in key or key in new and holds(old[key], new[key]) for key in old)
sys.exit(not holds(*(json.load(open(path)) for path in sys.argv[1:])))' "$work/1.json" "$work/$1.json"
}

for run in busy:fair:false preempt:fair-timeout:true preempt-drf:drf-timeout:true per-user:per-user:false; do
  IFS=: read -r name allocations preemption <<<"$run"
  rm -f "$work"/*.json "$work"/*.times
  simulate=(simulate --site "$load/site.xml" --allocations "$load/$allocations.xml" --trace "$work/jobs.csv"
    --nodes $((25 * scale)) --set "yarn.scheduler.fair.preemption=$preemption")
  # These runs are not timed, since --json also gathers entitlement.
  for ((index = 1; index <= $#; index++)); do
    "${!index}" "${simulate[@]}" --json >"$work/$index.json"
    agrees "$index" || { echo "error: ${!index} gives other results in $name" >&2; exit 1; }
  done
  # The programs take turns, so that a change in the machine's speed falls on all alike.
  for ((round = 0; round < rounds; round++)); do
    for ((index = 1; index <= $#; index++)); do
      { time "${!index}" "${simulate[@]}" >/dev/null 2>&3; } 3>&2 2>>"$work/$index.times"
    done
  done
  containers=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["containers"])' <"$work/1.json")
  printf '%-12s %9d containers' "$name" "$containers"
  for ((index = 1; index <= $#; index++)); do
    awk -v n="$containers" '{ print ($1 + $2) * 1e6 / n }' "$work/$index.times" | sort -g |
      awk '{ costs[NR] = $1 } END { printf " %8.1f µs", costs[int((NR + 1) / 2)] }'
  done
  echo
done
