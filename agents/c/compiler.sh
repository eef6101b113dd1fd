# Runs a compiler with coverage counters added. A stand-in for each compiler on PATH sets these and comes here:
# $compiler, the real one; $family, gcc or clang; $agent, the folder of this file.
#
# The project's own flags stay, its optimisation included, so that what fails for it fails here. If a command
# fails with our flags and works without them, the file is built without them and noted in `uninstrumented`.

[ -z "$FAULTLINE_COMPILING" ] || exec "$compiler" "$@"
export FAULTLINE_COMPILING=1

# A build system's experiments must see the compiler as it is.
case "$PWD $*" in
*/CMakeScratch/* | */CMakeTmp* | */CompilerIdC* | *meson-private/* | *conftest.*) exec "$compiler" "$@" ;;
esac

product=program inputs= output= unwanted= optimised= static= sources= tests= language= previous= linked=
for word; do
    case $word in
    -E | -M | -MM | -fsyntax-only | -m16 | -m32 | -mx32 | -ffreestanding | -Wl,--version) exec "$compiler" "$@" ;;
    -c | -S | -r | -Wl,-r | c-header | c++-header | -xc*-header) product=object ;;
    -shared) [ $product = object ] || product=library ;;
    -static | --static | -static-pie) static=yes ;;
    -x*) language=given ;;
    -O0) optimised= ;;
    -O*) optimised=yes ;;
    -s | -Wl,-s | -Wl,-S | -Wl,--strip-* | -fuse-ld=gold | -fuse-ld=mold | -gsplit-dwarf | -f*-prefix-map=* | \
        -fprofile-generate* | -fprofile-use* | -fprofile-dir=* | -fcondition-coverage | -fpath-coverage)
        unwanted="$unwanted<$word>" ;;
    -*) ;;
    *.[cC] | *.c[cp] | *.c[px+][px+])
        inputs=yes source=$word sources="$sources<$word>"
        case $word in /*) path=$word ;; ../*) path=${word##*../} ;; *) path=$PWD/$word ;; esac
        case ${path#"$FAULTLINE_COPY"} in
        *[Tt]est* | *check* | *[/_.-]spec[s/_.-]* | */t/* | */t[-_.]* | *regress* | *suite*) tests="$tests<$word>" ;;
        *) ! grep -qsE 'TEST_CASE|START_TEST|cmocka_unit_test|RUN_TEST|criterion/' "$word" || tests="$tests<$word>" ;;
        esac
        ;;
    @* | *.[oa]) inputs=yes ;;
    *.[hsS] | *.h[hp] | *.h[px][px]) ;;
    # A linker takes a file of any other ending for an object.
    *) [ "$previous" = -o ] || [ ! -f "$word" ] || linked=yes ;;
    esac
    [ "$previous" != -o ] || output=$word
    previous=$word
done
[ $product = object ] || inputs=$inputs$linked
[ -n "$inputs" ] || exec "$compiler" "$@"
case ${output##*/} in *[Tt]est*) tests=${tests:-$sources} ;; esac
# With clang, the hooks at each call cannot leave out a framework's own functions.
if [ $family = clang ] && [ "$tests" = "<${source-}>" ] && grep -qs CATCH_CONFIG_MAIN "$source"; then
    grep -qs 'TEST_CASE\|SCENARIO' "$source" || tests=
fi
is_test=$tests coverage=--coverage

compile() {
    set -- "$@" -g1 -fno-lto -fasynchronous-unwind-tables $coverage -fdata-sections -fno-optimize-sibling-calls
    if [ $family = clang ]; then
        set -- "$@" -noprofilelib -Qunused-arguments -grecord-gcc-switches
        # clang 11 has no atomic counters.
        known=$agent/atomic-${compiler##*/}
        [ -e "$known" ] || { "$compiler" -fprofile-update=atomic -E -xc /dev/null >/dev/null 2>&1 && : >"$known"; }
        [ ! -e "$known" ] || set -- "$@" -fprofile-update=atomic
        [ -z "$is_test" ] || set -- "$@" -finstrument-functions-after-inlining -fno-omit-frame-pointer
    else
        set -- "$@" -fprofile-update=atomic
        for name in fork execl execle execlp execv execve execvp; do
            set -- "$@" -fno-builtin-$name
        done
        # gcc would merge and drop lines before it counts them. Its later passes make up for these.
        [ -z "$optimised" ] || set -- "$@" -fno-early-inlining -fdisable-tree-early_optimizations \
            --param logical-op-non-short-circuit=0 -fno-ipa-icf -fno-partial-inlining
        [ -z "$is_test" ] || set -- "$@" -finstrument-functions -fno-omit-frame-pointer \
            -finstrument-functions-exclude-file-list=.h,/usr/,/include/,/catch2/,catch_amalgamated,/gtest,/gmock
    fi
    # The standard library and the test frameworks would take most of the counting.
    "$compiler" "$@" "-fprofile-exclude-files=^/usr/include/;^/usr/lib/;/include/c[+][+]/;/catch2/;\
/g(test|mock)(-[a-z-]+)?[.](h|cc)\$;/(catch|catch_amalgamated)[.][hc]pp\$;/doctest[.]h\$"
}

# Compiles the source $1 of the command that follows to the object $2.
compile_apart() {
    source=$1 object=$2 skip=
    shift 2
    for word; do
        shift
        case $skip$word in
        -o) skip=skip ;;
        skip*) skip= ;;
        -Wl,*) ;;
        -*) set -- "$@" "$word" ;;
        *.[cCsSoa] | *.c[cp] | *.c[px+][px+]) ;;
        *) set -- "$@" "$word" ;;
        esac
    done
    compile "$@" -c "$source" -o "$object"
}

link() {
    # What a test mocks with --wrap must stay real for the probe, so such a link gets a copy that says so.
    probe=$agent
    case "$*" in
    *-wrap*)
        renames=$(printf ' %s' "$@" | sed -E 's/,| -Xlinker | -Wl,/ /g' | grep -oE ' --?wrap[= ]\w+' |
            sed -E 's/.*[= ](\w+)/--redefine-sym \1=__real_\1/' | grep -Ev '=__real_(v?f?printf|f?put|fwrite)' | sort -u)
        probe=$agent/unmocked/$(echo "$renames" | cat - "$agent"/*.[oa] | cksum | tr ' ' -)
        mkdir -p "$probe" || return
        for part in probe.o program.o printing.o cases.a; do
            [ -e "$probe/$part" ] ||
                { objcopy $renames "$agent/$part" "$probe/$$" && mv "$probe/$$" "$probe/$part"; } || return
        done
        ;;
    esac
    if [ $product = program ]; then
        set -- "$probe/program.o" "$@" -Xlinker "$probe/cases.a" \
            -Wl,--wrap=_cmocka_run_group_tests,--wrap=UnityDefaultTestRun
        [ -n "$static" ] || set -- "$@" -Xlinker "$probe/printing.o" -ldl
    fi
    : >"$agent/linked"
    # The probe stands in for clang's runtime, which may not be installed. clang 11 would still ask for it.
    [ $family != clang ] || [ -n "$language" ] || coverage=
    # The probe's unwinder needs the table of frames, which a static link would leave out.
    compile "$probe/probe.o" "$@" -T "$agent/counters.ld" -Wl,--wrap=_exit,--wrap=_Exit,--eh-frame-hdr || return
    [ -z "$FAULTLINE_TUNER" ] || "$FAULTLINE_TUNER" --tune-counters "$FAULTLINE_COPY" "${output:-a.out}" || :
}

# We need the symbols, the real paths, counters of one kind, and a linker that can extend its script.
#
# A command that compiles and links would leave the compiler's notes beside the program, where a pattern such as
# test_* finds them, and those on two sources of one name would overwrite each other. So it is taken apart.
instrument() {
    coverage=--coverage
    for each; do
        shift
        case $unwanted in *"<$each>"*) ;; *) set -- "$@" "$each" ;; esac
    done
    [ $product != object ] || { compile "$@"; return; }
    [ -n "$sources" ] && [ -z "$language" ] || { link "$@"; return; }
    objects=$agent/objects$PWD/${output:-a.out} number=0
    mkdir -p "$objects" || return
    for each; do
        case $tests in *"<$each>"*) is_test=yes ;; *) is_test= ;; esac
        case $sources in *"<$each>"*) number=$((number + 1)) && compile_apart "$each" "$objects/$number.o" "$@" || return ;; esac
    done
    number=0
    for each; do
        shift
        case $sources in *"<$each>"*) number=$((number + 1)) && each=$objects/$number.o ;; esac
        set -- "$@" "$each"
    done
    link "$@"
}

fail() {
    printf '%s\n' "$complaints" | grep -v 'note: disable pass' >&2
    : >"$agent/failed"
    exit 1
}

# An experiment may change the code in ways that draw warnings, which must not stop it.
exec 3>&1
complaints=$(instrument "$@" ${FAULTLINE_EXPERIMENT:+-w} 2>&1 >&3 3>&-) && exit
[ -z "$FAULTLINE_EXPERIMENT" ] && "$compiler" "$@" 2>/dev/null || fail
instrument "$@" -w 2>/dev/null && exit
# The hooks at each call need every inline function to exist by itself too.
tests= is_test=
instrument "$@" -w 2>/dev/null && exit
echo "${output:-a.out}" >>"$agent/uninstrumented"
exec "$compiler" "$@"
