#!/bin/sh
# Stands in for three of Cargo's tools, by the name under which it is called: the wrapper of rustc for the crates
# of the workspace, rustdoc, and the program that runs each test program.
home=${0%/*}
blocks="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 -Cllvm-args=-sanitizer-coverage-pc-table
    -Cllvm-args=-sanitizer-coverage-trace-pc-guard -Cllvm-args=-sanitizer-coverage-prune-blocks=0
    -Cdebuginfo=1 -Cstrip=none -Csplit-debuginfo=off -Clto=off"

# Sets $object to thread_name.rs as the compiler $1 builds it.
build_thread_name() {
    # Cargo's note on its compiler starts with a fingerprint, and is quicker to read than the compiler's version.
    version=
    IFS=, read -r version _ 2>/dev/null <"$CARGO_TARGET_DIR/.rustc_info.json"
    [ -n "$version" ] || version=$("$1" -vV | cksum | tr ' ' -)
    object=$home/thread_name-${version##*:}.o
    [ -f "$object" ] && return
    mkdir "$home/$$" &&
        "$1" --edition=2018 --crate-type=lib --emit=obj -O -Ccodegen-units=1 -o "$home/$$/o" "$home/thread_name.rs" &&
        mv "$home/$$/o" "$object" && rmdir "$home/$$"
}

case ${0##*/} in
faultline-run)
    exec "$FAULTLINE_PROGRAM" --supervise-rust "$@"
    ;;
faultline-rustdoc)
    case " $* " in
    *" --test "*) ;;
    *) exec "$FAULTLINE_RUSTDOC" "$@" ;;
    esac
    build_thread_name "${RUSTC:-rustc}" || exit
    exec "$FAULTLINE_PROGRAM" --supervise-rust "$FAULTLINE_RUSTDOC" "$@" $blocks \
        "-Clink-arg=$object" "-Clink-arg=$home/libfaultline_probe.a"
    ;;
esac

kind= harness=custom previous= optimisation= assertions=off
for word; do
    case $previous:$word in
    --crate-name:build_script_* | --crate-name:___) exec "$@" ;;
    --target:*-linux-gnu) ;;
    --target:*) exec "$@" ;;
    --crate-name:*) crate=$word ;;
    --crate-type:*) kind=$word ;;
    --out-dir:*) folder=$word ;;
    -C:extra-filename=*) suffix=${word#*=} ;;
    -C:opt-level=[1-3sz]) optimisation=${word#*=} ;;
    -C:debug-assertions=*) assertions=${word#*=} ;;
    *:--test) harness=standard kind=test ;;
    --cfg:test) kind=test ;;
    *:*.rs) source=$word ;;
    esac
    previous=$word
done
case $kind in
"" | proc-macro) exec "$@" ;;
test)
    # What the supervisor of this program needs to name its tests: see src/runners/rust/target.h.
    printf '%s\n' "$harness" "$PWD" "$source" "$CARGO_PKG_NAME" "$crate" "$CARGO_BIN_NAME" \
        "${CARGO_TARGET_TMPDIR:+outside}" "$optimisation" >"$folder/$crate$suffix.faultline"
    build_thread_name "$1" || exit
    set -- "$@" "-Clink-arg=$object"
    ;;
esac
if [ -n "$optimisation" ] && [ "${0##*/}" = faultline-rustc-unoptimised ]; then
    set -- "$@" -Copt-level=0 "-Cdebug-assertions=$assertions"
fi
exec "$@" $blocks -L "native=$home" -l static=faultline_probe
