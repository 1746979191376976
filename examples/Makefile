# All that roma and md-gsa give, with ROMA's null drawn in shards, side by side:
#
#   make -j4                              both, on the example data, into results/
#   make -j4 roma MATRIX=expr.tsv SETS=hallmark.gmt SAMPLES=samples.tsv BY=treatment SHARDS=8
#   make md-gsa RANKS=ranks.tsv SETS=go.gmt LOGIT_GSA='--test quasi'
#
# A rerun does only what is missing or out of date. Make cannot take paths with spaces.

DATA := $(dir $(lastword $(MAKEFILE_LIST)))data
MATRIX = $(DATA)/myoblasts.tsv.gz
SETS = $(DATA)/go-process.gmt.gz
OUT = results
SHARDS = 4
THREADS = 1

# To compare groups. MD-GSA then starts from the matrix too, unless RANKS is given.
SAMPLES =
BY =
CONTRASTS =
RANKS = $(if $(BY),,$(DATA)/ranks.tsv)

# More options: for the two commands, for the design of both, and for single stages.
ROMA =
MD_GSA =
DESIGN =
export PC1_SCORE NULL_GRID LOGIT_GSA BH_ADJUST PATTERN_CALL

SHELL = bash
export OMP_NUM_THREADS = $(THREADS)
.PHONY: all roma md-gsa always

NULLS := $(foreach i,$(shell seq $(SHARDS)),$(OUT)/roma/shards/$(i)/null.tsv)
sheet = $(addprefix --samples ,$(SAMPLES))
design = $(addprefix --by ,$(BY)) $(addprefix --contrast ,$(CONTRASTS)) $(DESIGN)
draw = roma --matrix $(MATRIX) $(addprefix --sets ,$(SETS)) $(sheet) $(ROMA) \
    --with "pc1-score $$PC1_SCORE" --with "null-grid $$NULL_GRID"
test = $(draw) $(design) $(addprefix --load ,$(NULLS)) --with "bh-adjust $$BH_ADJUST"
fit = md-gsa $(if $(RANKS),--ranks $(RANKS),--matrix $(MATRIX) $(sheet) $(design)) \
    $(addprefix --sets ,$(SETS)) $(MD_GSA) --with "logit-gsa $$LOGIT_GSA" \
    --with "bh-adjust $$BH_ADJUST" --with "pattern-call $$PATTERN_CALL"

all: roma md-gsa
roma: $(OUT)/roma/scores.tsv
md-gsa: $(OUT)/md-gsa/patterns.tsv

# Make sees only the times of files, so the settings go in a file that changes when they do.
$(OUT)/roma/shards/settings: export TEXT = $(draw) $(SHARDS) $(PC1_SCORE) | $(NULL_GRID)
$(OUT)/roma/settings: export TEXT = $(test) $(BH_ADJUST)
$(OUT)/md-gsa/settings: export TEXT = $(fit) $(LOGIT_GSA) | $(BH_ADJUST) | $(PATTERN_CALL)
$(OUT)/%/settings: always
	@mkdir -p $(@D)
	@cmp -s $@ <<<"$$TEXT" || printf '%s\n' "$$TEXT" >$@

$(OUT)/roma/shards/%/null.tsv: $(MATRIX) $(SETS) $(SAMPLES) $(OUT)/roma/shards/settings
	$(draw) --shard $*/$(SHARDS) --out $(@D)

$(OUT)/roma/scores.tsv: $(NULLS) $(OUT)/roma/settings
	$(test) --out $(@D)

$(OUT)/md-gsa/patterns.tsv: $(or $(RANKS),$(MATRIX) $(SAMPLES)) $(SETS) $(OUT)/md-gsa/settings
	$(fit) --out $(@D)
