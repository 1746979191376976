"""The cases, with their targets. To add one, add a Case here, and any new input to inputs.py."""
from agree import alike_scores, less_error, same_bytes, same_numbers, same_rows, same_sets
from case import Baseline, Case, Check

DRAWS = 1000


def in_r(label: str, program: str, arguments: str, check: Check, thin: int = 1,
         quick_thin: int = 1) -> Baseline:
    return Baseline(label, f"Rscript baselines/{program}.R {arguments}", check, thin, quick_thin)


def roma(matrix: str = "hsmm.tsv", sets: str = "hallmark.gmt", options: str = "",
         draws: int = DRAWS, weighted: bool = False) -> str:
    """The paper's procedure."""
    return (f"pc1-score --sets in/{sets} --backing 1 --activity activity.tsv {options} "
            f"in/{matrix} | null-grid --matrix in/{matrix} --match none --tests L1,gap,shift "
            f"--draws {draws}{f' --sets in/{sets}' * weighted} | bh-adjust")


def default_roma(matrix: str, sets: str, tools: str = "", tests: str = "") -> str:
    return (f"{tools}pc1-score --sets in/{sets} {matrix} | "
            f"{tools}null-grid --matrix {matrix} {tests} | {tools}bh-adjust")


def default_cases(name: str, matrix: str, sets: str, prepare: str = "") -> list[Case]:
    """Beside the last release, whose null is not matched and has one test less."""
    old = Baseline("0.1.1", default_roma(matrix, sets, "in/0.1.1/build/bin/"), same_rows)
    return [Case(f"default-{name}", default_roma(matrix, sets), old, 1, prepare=prepare),
            Case(f"concordance-{name}", default_roma(matrix, sets, tests="--tests concordance"),
                 old, 2, prepare=prepare)]


def camera(times: str) -> Baseline:
    return in_r("camera", "camera", f"in/hsmm.tsv in/samples.tsv in/go.gmt {times}", same_rows)


def levels_case(name: str, options: str) -> Case:
    return Case(f"levels-{name}", f"pc1-score {options} --level level.tsv cells.sparse",
                Baseline("SciPy means", "baselines/scipy_means.py cells.sparse in/reactome.gmt",
                         alike_scores("level.tsv")), 3,
                prepare="mat-import in/blood-x5 | mat-norm --output cells.sparse && pc1-score "
                "--sets in/reactome.gmt --no-pc1 --save-fit fit.tsv cells.sparse")


def roma_case(name: str, thin: int, matrix: str = "hsmm.tsv", sets: str = "hallmark.gmt",
              options: str = "", weighted: bool = False, ratio: float = 0) -> Case:
    numpy = Baseline("NumPy", f"baselines/numpy_roma.py in/{matrix} in/{sets} {options} "
                     f"--draws {DRAWS} --activity their-activity.tsv --thin {{thin}}",
                     same_numbers(1e-6, DRAWS), thin, max(25, 2 * thin))
    return Case(f"roma-{name}", roma(matrix, sets, options, weighted=weighted), numpy,
                least_ratio=ratio, most_mib=150 * (thin == 1))


def mdgsa(ranks: str = "ranks.tsv", sets: str = "go.gmt", columns: str = "T24,T72",
          options: str = "") -> str:
    return (f"logit-gsa --sets in/{sets} --columns {columns} {options} in/{ranks} | bh-adjust | "
            "pattern-call" + " --columns T24,T72" * (columns != "T24,T72"))


def mdgsa_case(name: str, thin: int, ranks: str = "ranks.tsv", sets: str = "go.gmt",
               columns: str = "T24,T72", transform: str = "rank", covariates: str = "",
               ratio: float = 0) -> Case:
    options = f"--transform {transform}" + f" --covariates {covariates}" * bool(covariates)
    glm = in_r("glm.fit, Wald", "glm",
               f"in/{ranks} in/{sets} {{thin}} {transform} {columns} {covariates}",
               same_numbers(1e-4), thin, max(100, 2 * thin))
    return Case(f"mdgsa-{name}", mdgsa(ranks, sets, columns, options), glm,
                least_ratio=ratio, most_mib=100 * (thin == 1))


def center_case(name: str, matrix: str) -> Case:
    return Case(name, f"mat-center in/{matrix}",
                in_r("data.table", "center", f"in/{matrix}", same_numbers(1e-7)), 2, most_mib=20)


def impute_case(matrix: str, rank: str, method: str, most_error: float, ratio: float = 0) -> Case:
    holes = f"in/{matrix}-holes.tsv"
    return Case(f"impute-{matrix}-{rank}", f"mat-impute --rank {rank} {holes}",
                in_r(method, "impute", f"{holes} {method}", less_error(matrix, most_error)), ratio)


def growth(name: str, usual: str, old: str, new: str, work: float = 10) -> Case:
    """With `new` for `old`, time and memory should grow no faster than the work."""
    return Case(f"x10-{name}", usual.replace(old, new),
                Baseline(f"usual size x {work:g}", usual, is_ours=True, work=work), least_ratio=1)


def two_threads(name: str, command: str, ratio: float = 0, prepare: str = "") -> Case:
    return Case(f"threads-{name}", f"{command} --threads 2",
                Baseline("1 thread", f"{command} --threads 1", same_bytes, is_ours=True), ratio,
                prepare=prepare)


def tiny(command: str, prepare: str = "") -> Case:
    return Case(f"tiny-{command.split()[0]}", command, most_seconds=0.01, prepare=prepare)


def cells_case(cells: int, most_seconds: float = 0, most_gib: float = 0) -> Case:
    """From gzipped 10x files to p-values and each cell's levels."""
    return Case(f"cells-{cells}",
                f"mat-import in/10x-{cells} | mat-norm --output expr.sparse && "
                "pc1-score --sets in/cells.gmt --level level.tsv expr.sparse | "
                "null-grid --matrix expr.sparse | bh-adjust",
                most_seconds=most_seconds, most_mib=1024 * most_gib)


ROMA_SCRIPT = "roma --matrix in/hsmm.tsv --sets in/reactome.gmt --out results"
MDGSA_SCRIPT = "md-gsa --ranks in/ranks.tsv --sets in/go.gmt --columns T24,T72 --out results"
GROUPS = "--samples in/samples.tsv --by hours"
GMT_FILTER = "gmt-filter --universe in/ranks.tsv --min 10 --max 500 in/go.gmt"
IMPUTE = "mat-impute --rank 10 in/hsmm-holes.tsv"
LOGIT = "logit-gsa --sets in/go.gmt --columns T24,T72 in/ranks.tsv"
TINY_SCORES = "pc1-score --sets in/tiny.gmt in/tiny.tsv"
TINY_FITS = "logit-gsa --sets in/tiny.gmt in/tiny-ranks.tsv"

DEFAULTS = [
    *default_cases("reactome", "in/hsmm.tsv", "reactome.gmt"),
    *default_cases("go", "in/hsmm.tsv", "go.gmt"),
    *default_cases("blood", "cells.sparse", "reactome.gmt",
                   "mat-import in/blood | mat-norm --output cells.sparse"),
    Case("default-12-samples", default_roma("in/12-samples.tsv", "reactome.gmt")),
    Case("default-sets-of-1000", default_roma("in/1000-samples.tsv", "sets-of-1000.gmt")),
    Case("set-compare", f"set-compare --sets in/go.gmt {GROUPS} --contrast T72,T0 in/hsmm.tsv | "
         "bh-adjust", camera("T72"), 20),
    Case("md-gsa-matrix", f"md-gsa --matrix in/hsmm.tsv {GROUPS} --contrast T24,T0 --contrast "
         "T72,T0 --sets in/go.gmt --no-report --out results && cat results/patterns.tsv",
         camera("T24 T72"), 20, most_seconds=1),
    levels_case("new", "--sets in/reactome.gmt --no-pc1"),
    levels_case("saved", "--load-fit fit.tsv"),
]

HEADLINES = [
    roma_case("hallmark", 1, ratio=50),
    roma_case("reactome", 1, sets="reactome.gmt", ratio=100),
    mdgsa_case("go", 1, ratio=1000),
    Case("pc1-score", "pc1-score --sets in/reactome.gmt --activity activity.tsv in/hsmm.tsv",
         in_r("GSVA's PLAGE", "plage", "in/hsmm.tsv in/reactome.gmt",
              alike_scores("activity.tsv")), 20),
    center_case("mat-center", "500-mb.tsv"),
    # ppca took a half to a sixth of svdImpute's time on these; impute.R runs either.
    impute_case("hsmm", "10", "ppca", 1, ratio=10),
    impute_case("all", "10", "ppca", 1, ratio=10),
    impute_case("hsmm", "auto", "knn", 1),
    impute_case("all", "auto", "knn", 0.8),
    Case("gmt-filter", GMT_FILTER,
         Baseline("mawk", "mawk -f baselines/filter.awk in/ranks.tsv in/go.gmt", same_sets), 2),
    Case("bh-adjust", "bh-adjust in/p-values.tsv",
         in_r("data.table, p.adjust", "adjust", "in/p-values.tsv", same_numbers(1e-7)), 2),
]

SHAPES = [
    roma_case("12-samples", 10, matrix="12-samples.tsv"),
    roma_case("2000-samples", 25, matrix="2000-samples.tsv"),
    roma_case("60000-genes", 25, matrix="60000-genes.tsv"),
    roma_case("30000-sets", 100, sets="30000-sets.gmt", ratio=30),
    roma_case("sets-of-1000", 25, sets="sets-of-1000.gmt"),
    roma_case("standard-centre", 25, options="--center standard"),
    roma_case("signed", 40, sets="signed.gmt", weighted=True),
    roma_case("weighted", 10, sets="weighted.gmt", weighted=True),
    roma_case("17-digits", 25, matrix="17-digits.tsv"),
    mdgsa_case("60000-genes", 250, ranks="ranks-60000.tsv"),
    mdgsa_case("30000-sets", 500, sets="30000-sets.gmt"),
    Case("mdgsa-sets-of-1000", mdgsa(sets="sets-of-1000.gmt", options="--max 1000"),
         in_r("glm.fit, Wald", "glm", "in/ranks.tsv in/sets-of-1000.gmt 1 rank T24,T72 '' 1000",
              same_numbers(1e-4))),
    mdgsa_case("covariate", 100, covariates="mean", ratio=500),
    mdgsa_case("3-dimensions", 100, columns="T24,T72,T48", ratio=500),
    mdgsa_case("heavy-tails", 100, ranks="ranks-heavy.tsv", transform="none"),
    mdgsa_case("17-digits", 100, ranks="ranks-17-digits.tsv"),
    center_case("mat-center-17-digits", "17-digits.tsv"),
]

GROWTH = [
    growth("roma-genes", roma(), "hsmm.tsv", "genes-x10.tsv"),
    growth("roma-samples", roma(), "hsmm.tsv", "samples-x10.tsv"),
    growth("roma-sets", roma(sets="reactome.gmt"), "reactome.gmt", "reactome-x10.gmt"),
    growth("roma-draws", roma(), f"--draws {DRAWS}", f"--draws {10 * DRAWS}"),
    # A Gram matrix costs genes x samples x the smaller of the two, and there are 271 samples.
    growth("roma-set-size", roma(sets="sets-of-100.gmt"), "of-100", "of-1000", work=27),
    growth("mdgsa-genes", mdgsa(), "ranks.tsv", "ranks-x10.tsv"),
    growth("mdgsa-sets", mdgsa(), "go.gmt", "go-x10.gmt"),
    growth("impute-genes", IMPUTE, "hsmm-holes", "genes-x10-holes"),
    growth("impute-samples", IMPUTE, "hsmm-holes", "samples-x10-holes"),
    growth("center-genes", "mat-center in/hsmm.tsv", "hsmm", "genes-x10"),
    growth("center-samples", "mat-center in/hsmm.tsv", "hsmm", "samples-x10"),
    growth("set-collapse", "set-collapse --sets in/30000-sets.gmt in/called-3000.tsv", "-3000.",
           "-30000."),
    *(growth(f"groups-{test}", f"mat-compare --samples in/groups-6.tsv --by group --test {test} "
             "in/hsmm-holes.tsv", "-6.", "-60.") for test in ["moderated", "welch"]),
    growth("gmt-filter", GMT_FILTER, "go.gmt", "go-x10.gmt"),
    growth("bh-adjust", "bh-adjust in/p-values-tenth.tsv", "-tenth", "", work=12),  # n log n
    two_threads("null", "null-grid --matrix in/hsmm.tsv scores.tsv", 1.8,
                prepare="pc1-score --sets in/reactome.gmt in/hsmm.tsv > scores.tsv"),
    two_threads("logit", LOGIT),
]

DATA_IN = [
    Case("mat-import", "mat-import in/hsmm.gct",
         in_r("data.table", "import", "in/hsmm.gct", same_numbers(1e-7)), 2),
    *(Case(f"import-{program}", f"mat-import in/{program}/*",
           in_r(reader, "quantified", f"{program} in/{program}", same_numbers(1e-7)), 2)
      for program, reader in [("salmon", "tximport"), ("kallisto", "tximport"),
                              ("rsem", "tximport"), ("star", "data.table"),
                              ("htseq", "data.table")]),
    Case("import-gtf", "mat-import in/salmon/* | id-map --map in/genes.gtf --duplicates sum",
         in_r("tximport", "quantified", "salmon in/salmon in/genes.gtf", same_numbers(1e-7)), 2),
    *(Case(f"import-{name.split('.')[0]}", f"mat-import in/{name}",
           in_r("data.table", "proteins", f"in/{name}", same_numbers(1e-7)), 2)
      for name in ["maxquant.txt", "dia-nn.tsv"]),
    Case("import-10x", "mat-import --genes ids --sum-by sample in/10x-3000 in/10x-4000",
         in_r("Matrix", "tenx", "in/10x-3000 in/10x-4000", same_numbers(1e-7)), 2),
    Case("mat-norm", "mat-norm in/counts.tsv",
         in_r("edgeR", "norm", "in/counts.tsv", same_numbers(1e-6)), 2),
    Case("id-map", "id-map --map in/ensembl.tsv --duplicates sum in/counts.tsv",
         in_r("data.table", "map", "in/counts.tsv in/ensembl.tsv", same_numbers(1e-7)), 2),
    Case("rank-join", "rank-join A=in/deseq2-a.tsv B=in/deseq2-b.tsv",
         in_r("data.table", "join", "in/deseq2-a.tsv in/deseq2-b.tsv", same_numbers(1e-7)), 2),
    Case("gmt-build", "gmt-build --gaf in/go.gaf --obo in/go.obo",
         in_r("data.table", "build", "in/go.gaf in/go.obo", same_sets), 2, most_seconds=2),
]

ANSWERS_OUT = [
    Case("mat-compare", f"mat-compare {GROUPS} --contrast T72,T0 in/hsmm.tsv",
         in_r("limma", "compare", "in/hsmm.tsv in/samples.tsv", same_numbers(1e-6)), 5),
    Case("report-roma", f"gsa-report --matrix in/hsmm.tsv --sets in/reactome.gmt {GROUPS} results",
         most_seconds=1, prepare=f"{ROMA_SCRIPT} {GROUPS} --no-report"),
    Case("report-mdgsa",
         "gsa-report --ranks in/ranks.tsv --sets in/go.gmt --columns T24,T72 results",
         most_seconds=1, prepare=f"{MDGSA_SCRIPT} --no-report"),
    Case("script-roma", ROMA_SCRIPT),
    Case("script-mdgsa", MDGSA_SCRIPT),
]

CELLS = [cells_case(10000, 30, 3), cells_case(30000), cells_case(100000, 180, 6)]

TINY = [
    tiny("gmt-filter --min 5 in/tiny.gmt"),
    tiny("mat-center in/tiny.tsv"),
    tiny("mat-impute in/tiny-holes.tsv"),
    tiny(TINY_SCORES),
    tiny("null-grid --matrix in/tiny.tsv --draws 100 scores.tsv", f"{TINY_SCORES} > scores.tsv"),
    tiny(TINY_FITS),
    tiny("bh-adjust in/tiny-p.tsv"),
    tiny("pattern-call fits.tsv", f"{TINY_FITS} | bh-adjust > fits.tsv"),
    tiny("mat-import --transpose in/tiny.tsv"),
    tiny("mat-norm counts.tsv", "head -n 100 in/counts.tsv > counts.tsv"),
    tiny("id-map --duplicates sum in/tiny.tsv"),
    tiny("rank-join A=a.tsv B=a.tsv", "head -n 100 in/deseq2-a.tsv > a.tsv"),
    tiny("gmt-build --up-down in/tiny.gmt"),
    tiny(f"mat-compare {GROUPS} in/tiny.tsv"),
    tiny("set-collapse --sets in/tiny.gmt fits.tsv",
         f"{TINY_FITS} | bh-adjust | pattern-call > fits.tsv"),
    tiny("gsa-plot top fits.tsv", f"{TINY_FITS} | bh-adjust | pattern-call > fits.tsv"),
]

# Run only by their full names. A million cells take 6 GB as an input, and 30 GB more as results.
LONG = [cells_case(1000000, 600, 12)]

CASES = DEFAULTS + HEADLINES + SHAPES + GROWTH + DATA_IN + ANSWERS_OUT + CELLS + TINY + LONG
