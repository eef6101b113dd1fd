"""The C programs that are tested with pools of inputs: where each comes from, and how it is built.

They are given only standard input, and only print. Each has a grammar of its name in grammars/, and a driver
in drivers/ unless it has a `main` of its own.
"""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from seeded.registries import call, from_debian

DRIVERS = Path(__file__).parent / "drivers"

MAKEFILE = """\
OUT = .
FLAGS = -w -D_GNU_SOURCE {flags}
$(OUT)/program: $(addprefix $(OUT)/,{objects}) {tables}
\t$(CC) -o $@ $^ {libraries}
$(OUT)/tests/%.o: tests/%.c
\tmkdir -p $(@D) && $(CC) $(filter-out -Dmain=%,$(FLAGS)) -c -o $@ $<
$(OUT)/%.o: %.c
\tmkdir -p $(@D) && $(CC) $(FLAGS) -c -o $@ $<
"""


@dataclass
class Program:
    package: str
    sources: str  # patterns, divided by spaces
    flags: str = ""
    libraries: str = ""
    damaged: float = 0.15  # the share of inputs with a slip in them
    without: str = ""  # patterns of sources that are not built
    tables: str = ""  # generated sources, which are built once and never measured
    headers: dict[str, str] = field(default_factory=dict)  # what the package's own build would write

    def obtain(self, name: str, folder: Path) -> None:
        """Lays out the sources, the driver and a Makefile in `folder`."""
        download = folder.with_name(folder.name + ".download")
        shutil.rmtree(download, ignore_errors=True)
        from_debian(self.package, download)

        def matching(patterns: str) -> set[Path]:
            return {path.relative_to(download) for glob in patterns.split() for path in download.glob(glob)}

        tables = matching(self.tables)
        sources = sorted(matching(self.sources) - matching(self.without) - tables)
        for path in [*sources, *tables, *matching("**/*.h **/*.inc")]:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(download / path, folder / path)
        shutil.rmtree(download)
        for header, text in self.headers.items():
            (folder / header).write_text(text)
        (folder / "tests").mkdir(exist_ok=True)
        for driver in [*DRIVERS.glob("driver.[ch]"), *DRIVERS.glob(f"{name}.c")]:
            sources += [Path("tests", driver.name)] if driver.suffix == ".c" else []
            shutil.copyfile(driver, folder / "tests" / driver.name)
        for path in tables:
            call("cc", "-w", *self.flags.split(), "-c", path, "-o", f"{path.stem}.table.o", cwd=folder)
            (folder / path).unlink()
        text = MAKEFILE.format(
            flags=self.flags,
            objects=" ".join(str(path.with_suffix(".o")) for path in sources),
            tables=" ".join(sorted(f"{path.stem}.table.o" for path in tables)),
            libraries=self.libraries,
        )
        (folder / "Makefile").write_text(text)


def defines(*definitions: str) -> str:
    return "".join(f"#define {definition}\n" for definition in definitions)


PROGRAMS = {
    "libcsv": Program("libcsv", "libcsv.c", "-I."),
    "libavl": Program("libavl", "avl.c", "-I.", damaged=0),
    # A date that lacks a part would stand for today.
    "libhdate": Program("libhdate", "src/hdate_*.c", "-Isrc", "-lm", damaged=0),
    "libdatrie": Program("libdatrie", "datrie/*.c", "-I.", damaged=0.05),
    "httpparser": Program("http-parser", "http_parser.c", "-I.", damaged=0.2),
    "par": Program("par", "*.c", "-Dmain=drive"),
    "tre": Program(
        "tre",
        "lib/*.c",
        "-Ilib -DHAVE_CONFIG_H",
        without="lib/xmalloc.c lib/regerror.c",
        headers={
            "lib/config.h": defines(
                'TRE_VERSION ""', "TRE_REGEX_T_FIELD value", "HAVE_ISASCII", "HAVE_ISBLANK"
            )
            + '#include "tre-config.h"\n',
            "lib/tre-config.h": defines("TRE_APPROX", "HAVE_SYS_TYPES_H"),
        },
    ),
    "libyaml": Program(
        "libyaml",
        "src/*.c",
        "-Iinclude -DHAVE_CONFIG_H",
        headers={
            "src/config.h": defines(
                'YAML_VERSION_STRING ""', *(f"YAML_VERSION_{part} 0" for part in ("MAJOR", "MINOR", "PATCH"))
            )
        },
    ),
    "libtommath": Program(
        "libtommath",
        "bn_*.c",
        "-I. -DMP_32BIT -D__STDC_IEC_559__",
        damaged=0.03,
        without="*deprecated* *rand* *_is_prime.c *_next_prime.c *frobenius* *_fread.c *_fwrite.c",
    ),
    "cmark": Program(
        "cmark",
        "src/*.c",
        "-Isrc -Dmain=drive",
        tables="src/scanners.c src/utf8.c",
        headers={
            "src/config.h": "#include <stdbool.h>\n"
            + defines("CMARK_INLINE inline", "CMARK_ATTRIBUTE(list)"),
            "src/cmark_export.h": defines("CMARK_EXPORT"),
            "src/cmark_version.h": defines("CMARK_VERSION 0", 'CMARK_VERSION_STRING ""'),
        },
    ),
}
