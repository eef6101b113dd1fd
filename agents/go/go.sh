#!/bin/sh
# Stands in for `go`, and gives each `go test` the overlay that holds the probe. The probe takes FAULTLINE_SPOOL
# out of the environment, so what a test starts gets the plain `go`.
if [ "$1" != test ] || [ -z "$FAULTLINE_SPOOL" ]; then
    exec "$FAULTLINE_GO" "$@"
fi
shift

# Go's own coverage would compile the files on disk in place of the overlay's. A file tells the runner that it was left out.
for word; do
    shift
    case $previous,$word in
    -coverprofile,* | -covermode,* | -coverpkg,* | *,-cover | *,-coverp* | *,-coverm*) : >"$FAULTLINE_ORDERS.cover" ;;
    *) set -- "$@" "$word" ;;
    esac
    previous=$word
done

# A cached result would run no test.
exec "$FAULTLINE_GO" test -overlay="$FAULTLINE_OVERLAY" -count=1 ${FAULTLINE_VET:+"-vet=$FAULTLINE_VET"} "$@"
