#!/bin/sh
# Stands in for plancheck in a sweep, and does what the value of --reduce says.
if [ "$1" = --version ]; then
  echo "plancheck 0.0.0"
  exit
fi
while [ "$1" != --reduce ]; do shift; done
order=$2
for input; do :; done

case $order in
  die) echo "out of memory" >&2; kill -KILL $$ ;;
  babble) echo "no report" ;;
  edit) echo "# changed" >>"$input" ;;
  interrupt) exit 130 ;;
  # Anything else is VERDICT:PASSING, the latter in JSON.
  *) printf '{"checks": [{"name": "P", "binding": [], "verdict": "%s", "passing": %s, "stats": {"seconds": 0}}]}' \
       "${order%:*}" "${order#*:}" ;;
esac
