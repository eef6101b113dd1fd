#!/bin/sh
# Diagnoses a Cargo project: runs each test alone, and exports its profile with llvm-cov.
# Run it in the project's root. Its arguments go to `faultline import`.
# It needs `rustup component add llvm-tools`, or LLVM_BIN set to an LLVM of rustc's version.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
llvm=${LLVM_BIN:-$(rustc --print target-libdir)/../bin}
export LLVM_PROFILE_FILE="$work/build.profraw"
echo test,exit >"$work/results.csv"

RUSTFLAGS="${RUSTFLAGS-} -C instrument-coverage" \
    cargo test --tests --no-run --target-dir target/faultline --message-format json >"$work/build.json"
sed -n 's/.*"manifest_path":"\([^"]*\)\/Cargo.toml".*"test":true}.*"executable":"\([^"]*\)".*/\1|\2/p' \
    "$work/build.json" >"$work/binaries"
while IFS='|' read -r folder binary; do
    suite=${binary##*/}
    mkdir -p "$work/coverage/$suite"
    for test in $("$binary" --list --format terse | sed -n 's/: test$//p'); do
        status=0
        rm -rf "$work/raw"
        (cd "$folder" && LLVM_PROFILE_FILE="$work/raw/%m.profraw" timeout 60 "$binary" --exact "$test") \
            </dev/null >"$work/log" 2>&1 || status=1
        grep -q '; 1 ignored;' "$work/log" && status=77
        echo "$suite/$test,$status" >>"$work/results.csv"
        if "$llvm/llvm-profdata" merge -sparse "$work/raw" -o "$work/profile" 2>/dev/null; then
            "$llvm/llvm-cov" export "$binary" -instr-profile "$work/profile" -format lcov -skip-functions \
                >"$work/coverage/$suite/$test.info"
        fi
    done
done <"$work/binaries"

faultline import "$work/coverage" "$work/results.csv" "$@"
