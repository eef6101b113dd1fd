#!/bin/sh
# Diagnoses a Go module: runs each top-level test alone, with a cover profile of its own.
# Run it in the module's root. Its arguments go to `faultline import`.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo test,exit >"$work/results.csv"

go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.Dir}}{{end}}' ./... >"$work/packages"
while read -r package folder; do
    go test -c -covermode=count -coverpkg=./... -o "$work/binary" "$package"
    mkdir -p "$work/coverage/$package"
    for test in $(cd "$folder" && "$work/binary" -test.list '^(Test|Example|Fuzz)' 2>/dev/null); do
        status=0
        (cd "$folder" && "$work/binary" -test.run "^$test\$" -test.v -test.timeout 1m \
            -test.coverprofile "$work/coverage/$package/$test.out") </dev/null >"$work/log" 2>&1 || status=1
        grep -q "^--- SKIP: $test " "$work/log" && status=77
        echo "$package/$test,$status" >>"$work/results.csv"
    done
done <"$work/packages"

faultline import "$work/coverage" "$work/results.csv" "$@"
