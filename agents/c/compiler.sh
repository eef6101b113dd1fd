# Runs a compiler with coverage counters added. A stand-in for each compiler on PATH sets these and comes here:
# $compiler, the real one; $family, gcc or clang; $agent, the folder of this file.

[ -z "$FAULTLINE_COMPILING" ] || exec "$compiler" "$@"
export FAULTLINE_COMPILING=1

# A build system's experiments must see the compiler as it is.
case "$PWD $*" in
*/CMakeScratch/* | */CMakeTmp* | */CompilerIdC* | *meson-private/* | *conftest.*) exec "$compiler" "$@" ;;
esac

product=program inputs= unwanted=
for word; do
    case $word in
    -E | -M | -MM | -fsyntax-only | -m16 | -m32 | -mx32 | -ffreestanding | -Wl,--version) exec "$compiler" "$@" ;;
    -c | -S | -r | -Wl,-r | c-header | c++-header | -xc*-header) product=object ;;
    -shared) [ $product = object ] || product=library ;;
    -s | -Wl,-s | -Wl,-S | -Wl,--strip-* | -fuse-ld=gold | -fuse-ld=mold | -gsplit-dwarf | -f*-prefix-map=* | \
        -fprofile-generate* | -fprofile-use*)
        unwanted="$unwanted<$word>" ;;
    @* | *.[coaC] | *.c[cp] | *.c[px+][px+] | *.[lo]o | *.os | *.obj) inputs=yes ;;
    esac
done
[ -n "$inputs" ] || exec "$compiler" "$@"

# We need the symbols, the real paths, counters of one kind, and a linker that can extend its script.
if [ -n "$unwanted" ]; then
    for word; do
        shift
        case $unwanted in *"<$word>"*) ;; *) set -- "$@" "$word" ;; esac
    done
fi

# Optimisation merges and drops lines. Warnings differ without it, and must not stop the build.
set -- "$@" -O0 -g1 -w -fno-lto -Wp,-U_FORTIFY_SOURCE -fasynchronous-unwind-tables \
    --coverage -fprofile-update=atomic -fdata-sections

if [ $family = clang ]; then
    set -- "$@" -noprofilelib -Qunused-arguments
else
    for name in fork execl execle execlp execv execve execvp; do
        set -- "$@" -fno-builtin-$name
    done
fi

# The standard library and the test frameworks would take most of the counting.
set -- "$@" "-fprofile-exclude-files=^/usr/include/;^/usr/lib/;/include/c[+][+]/;/catch2/;\
/g(test|mock)(-[a-z-]+)?[.](h|cc)\$;/(catch|catch_amalgamated)[.][hc]pp\$;/doctest[.]h\$"

[ $product != object ] || exec "$compiler" "$@"

# What a test mocks with --wrap must stay real for the probe, so such a link gets a copy that says so.
probe=$agent
case "$*" in
*-wrap*)
    renames=$(printf ' %s' "$@" | sed -E 's/,| -Xlinker | -Wl,/ /g' | grep -oE ' --?wrap[= ]\w+' |
        sed -E 's/.*[= ](\w+)/--redefine-sym \1=__real_\1/' | sort -u)
    probe=$agent/unmocked/$(echo "$renames" | cat - "$agent"/*.[oa] | cksum | tr ' ' -)
    mkdir -p "$probe" || exit
    for part in probe.o server.o cases.a; do
        [ -e "$probe/$part" ] ||
            { objcopy $renames "$agent/$part" "$probe/$$" && mv "$probe/$$" "$probe/$part"; } || exit
    done
    ;;
esac

[ $product = library ] || set -- "$probe/server.o" "$@" -Xlinker "$probe/cases.a" \
    -Wl,--wrap=_cmocka_run_group_tests,--wrap=UnityDefaultTestRun
# The probe's unwinder needs the table of frames, which a static link would leave out.
exec "$compiler" "$probe/probe.o" "$@" -T "$agent/counters.ld" -Wl,--wrap=_exit,--wrap=_Exit,--eh-frame-hdr
