"""Writes small runs for the tests, and reads back what a stored run holds."""

from xml.sax.saxutils import escape, quoteattr


def stored(faultline, *run):
    """{test: (outcome, {element})}, through TCM."""
    text = faultline("export", "--format=tcm", *run).stdout
    tests, rest = text.removeprefix("#tests\n").split("\n\n#uuts\n")
    elements, rows = rest.split("\n\n#matrix\n")
    names = elements.split("\n")
    return {
        test.rsplit(" ", 1)[0]: (test.rsplit(" ", 1)[1], {names[int(i)] for i in row.split()[::2]})
        for test, row in zip(tests.split("\n"), rows.split("\n"))
    }


def lines_of(file, *numbers):
    return {f"{file}:{number}" for number in numbers}


def lcov(file, lines, name=""):
    return f"TN:{name}\nSF:{file}\n" + "".join(f"DA:{line},1\n" for line in lines) + "end_of_record\n"


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def import_run(faultline, file, source, tests):
    """Stores a run of one source file. `tests` is {name: (lines, the failure's message or None)}."""
    cases = "".join(
        f"<testcase name={quoteattr(name)}>"
        + (f"<failure>{escape(why)}</failure>" if why else "")
        + "</testcase>"
        for name, (_, why) in tests.items()
    )
    coverage = "".join(lcov(file, lines, name) for name, (lines, _) in tests.items())
    write(
        faultline.folder, {file: source, "run.info": coverage, "run.xml": f"<testsuite>{cases}</testsuite>"}
    )
    faultline("import", "run.info", "run.xml")


FARES = """\
int fare(int zone) {
    int cents = 200; /* the base */
    if (zone == OUTER)
        cents += 1000;
    return cents; }
int child_fare(void) { return 100 / 0; }
"""


def import_fares(faultline):
    """Two bugs: line 4 fails the outer zone's 12 tests, and line 6 the 6 tests of children."""
    tests = {}
    for zone, ages, lines, why in [
        ("inner", range(20, 40), [2, 3, 5], None),
        ("outer", range(20, 32), [2, 3, 4, 5], "expected 300"),
        ("inner", range(1, 7), [6], "division by zero"),
    ]:
        tests.update({f"fare[zone={zone},age={age}]": (lines, why) for age in ages})
    import_run(faultline, "src/fare.c", FARES, tests)
    rows = "".join(f'"{name}",{name[10:15]},{name[20:-1]}\n' for name in tests)
    write(faultline.folder, {".faultline/last/attributes.csv": "test,zone,age\n" + rows})


HOSTILE = "</script><img src=x onerror=alert(1)> ``` <!-- [a](http://b) @c {0} \u202e"


def import_hostile(faultline):
    tests = {f"fails {HOSTILE}": ([1, 2], f"{HOSTILE}\nsecond line"), f"passes {HOSTILE}": ([1], None)}
    import_run(faultline, "<b>a b#%.c", f"first();\nsecond(); // {HOSTILE}\n", tests)


def import_java(faultline, before=""):
    """A class that no test can build, whose branches lie behind a socket, with a bug on line 6."""
    branches = "".join(f"        if (in.read() == {i}) {{ total += {i}; }}\n" for i in range(30))
    source = (
        f"package net; {before}\n"
        "public class Link {\n    private Link() {} public int poll() throws Exception {\n"
        '        java.io.InputStream in = new java.net.Socket("example.org", 7).getInputStream();\n'
        f"        int total = 0;\n{branches}        return total;\n    }}\n}}\n"
    )
    import_run(
        faultline, "src/main/java/net/Link.java", source, {"a": ([4, 5, 6], "no"), "b": ([4, 5], None)}
    )
