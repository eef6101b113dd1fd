"""Compares `metrics` with Zakeri and Parsa's values. Its argument holds a folder for each SF110 project."""

import csv
import io
import statistics
import subprocess
import sys
from bisect import bisect_left, bisect_right
from pathlib import Path

from harness import FAULTLINE, shared

Rows = dict[tuple[str, str], dict[str, str]]

# The published column, less its prefix, and ours.
PAIRS = """
CountLineCode=LOC CountLineCodeDecl=LOCD CountLineCodeExe=LOCE CountStmt=NOST CountStmtDecl=NOSTD
CountStmtExe=NOSTE AvgLineCode=LOC_AVG AvgLineCodeExe=LOCE_AVG AvgStmtDecl=NOSTD_AVG
CountDeclClassMethod=NOSM CountDeclClassVariable=NOSA CountDeclInstanceMethod=NOIM
CountDeclInstanceVariable=NOIA NumberOfMethods=NOM CSNOMNAMM=NOMNAMM NumberOfClassConstructors=NOCON
SumCSNOP=NOP SumCyclomatic=CC SumCyclomaticStrict=CCS SumCyclomaticModified=CCM SumEssential=CCE
MaxNesting=NESTING_MAX SumCountPath=PATH SumKnots=KNOTS PercentLackOfCohesion=LOCM CountClassCoupled=CBO
RFC=RFC FANIN=FANIN FANOUT=FANOUT ATFD=ATFD CFNAMM=CFNAMM DAC=DAC NumberOfMethodCalls=NOMCALL
NumberOfDepends=DEPENDS NumberOfDependsBy=DEPENDSBY CountDeclMethodDefault=NODM CountDeclMethodPrivate=NOPM
CountDeclMethodProtected=NOPRM CountDeclMethodPublic=NOPLM CSNOAMM=NOAMM MaxInheritanceTree=DIT
CountClassDerived=NOC CountClassBase=NOPA NIM=NIM NMO=NMO NOII=NOII NumberOfTokens=NOTK
NumberOfUniqueTokens=NOTKU NumberOfIdentifies=NOID NumberOfUniqueIdentifiers=NOIDU NumberOfKeywords=NOKW
NumberOfUniqueKeywords=NOKWU NumberOfAssignments=NOASS NumberOfOperatorsWithoutAssignments=NOOP
NumberOfUniqueOperators=NOOPU NumberOfSemicolons=NOSC NumberOfDots=NODOT
NumberOfReturnAndPrintStatements=NOREPR NumberOfConditionalJumpStatements=NOCJST
NumberOfUnConditionalJumpStatements=NOUJST NumberOfExceptionStatements=NOEXST NumberOfNewStatements=NONEW
NumberOfSuperStatements=NOSUPER
"""


def read(*command: object) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(subprocess.check_output(list(map(str, command)), text=True))))


def published(name: str) -> Rows:
    rows = read("zstd", "-dcf", shared(f"testability/{name}"))
    return {
        (row["project"], row["class"]): {
            column.split("_", 1)[-1]: row[column] for column in row if column.startswith("CS")
        }
        for row in rows
    }


def ranks(values: list[float]) -> list[float]:
    order = sorted(values)
    return [bisect_left(order, value) + bisect_right(order, value) for value in values]


def main(sources: Path) -> None:
    ours = {
        (project.name, row["class"]): row
        for project in sorted(sources.iterdir())
        for row in read(FAULTLINE, "metrics", "--format=csv", project)
    }
    files = read("cat", shared("testability/sources.csv"))
    wanted = published("labels.csv").keys() & {
        (row["project"], row["path"][:-5].replace("/", ".")) for row in files
    }
    print(f"{len(wanted & ours.keys())} of {len(wanted)} labelled classes with source have a row\n")
    tables = [published("published-metrics.csv.zst"), published("published-metrics-wide.csv.zst")]
    print("| Metric | Classes | Equal | Spearman |\n|---|---|---|---|")
    for theirs, name in (pair.split("=") for pair in PAIRS.split()):
        table = next(table for table in tables if theirs in next(iter(table.values())))
        both = [
            (float(table[key][theirs]), float(ours[key]["CS" + name])) for key in table.keys() & ours.keys()
        ]
        equal = statistics.fmean(abs(a - b) < 0.01 for a, b in both)
        spearman = statistics.correlation(ranks([a for a, _ in both]), ranks([b for _, b in both]))
        print(f"| {name} | {len(both)} | {equal:.1%} | {spearman:.3f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
