#!/usr/bin/env bash
# The step of action.yml that gates. It exits 0 only for a report that this run wrote, with the verdict pass.
set -euo pipefail

# A new folder, since a checkout or an earlier step could hold a report that passed.
reports=$(mktemp -d "$RUNNER_TEMP/passline.XXXXXX")
arguments=("--candidate=$GATE_CANDIDATE" "--out=$reports")
if [[ $GATE_BASELINE ]]; then arguments+=("--baseline=$GATE_BASELINE"); fi
while read -r line; do
  if [[ $line ]]; then arguments+=("--version=$line"); fi
done <<<"${GATE_VERSIONS//$'\r'/}"
while read -r line; do
  if [[ $line ]]; then arguments+=("$line"); fi
done <<<"${GATE_ARGUMENTS//$'\r'/}"

# The log quotes cases and outputs, and the runner obeys lines that look like its commands.
pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$pause"
code=0
passline run "${arguments[@]}" -- "$GATE_SUITE" 2>&1 || code=$?
echo "::$pause::"

case $code in
  0) verdict=pass ;;
  1) verdict=fail ;;
  3) verdict=inconclusive ;;
  *) verdict=error ;;
esac
if [[ $verdict != error && -s $reports/report.md ]]; then
  cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
else
  printf '## No verdict\n\nPassline exited with %d and gave no verdict. The log of this step says why.\n' "$code" >>"$GITHUB_STEP_SUMMARY"
  verdict=error
  if [[ $code != 2 ]]; then code=4; fi
fi
printf 'verdict=%s\nreports=%s\n' "$verdict" "$reports" >>"$GITHUB_OUTPUT"
exit "$code"
