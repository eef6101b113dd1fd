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
    -s | -Wl,-s | -Wl,-S | -Wl,--strip-* | -fuse-ld=gold | -fuse-ld=mold | -gsplit-dwarf | -f*-prefix-map=*)
        unwanted="$unwanted<$word>" ;;
    @* | *.[coaC] | *.c[cp] | *.c[px+][px+] | *.[lo]o | *.os | *.obj) inputs=yes ;;
    esac
done
[ -n "$inputs" ] || exec "$compiler" "$@"

# We need the symbols, the real paths, and a linker that can extend its script.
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
[ $product = library ] || set -- "$agent/server.o" "$@" -Xlinker "$agent/cases.a" \
    -Wl,--wrap=_cmocka_run_group_tests,--wrap=UnityDefaultTestRun
exec "$compiler" "$agent/probe.o" "$@" -T "$agent/counters.ld" -Wl,--wrap=_exit,--wrap=_Exit
