# ROMA and MD-GSA in shards, side by side:
#
#   make -j4                              both, on the example data, into results/
#   make -j4 roma MATRIX=expr.tsv SETS=hallmark.gmt SHARDS=8
#   make -j4 md-gsa RANKS=ranks.tsv SETS=go.gmt LOGIT_GSA='--test quasi'
#
# A rerun does only what is missing or out of date. Make cannot take paths with spaces.

DATA := $(dir $(lastword $(MAKEFILE_LIST)))data
MATRIX = $(DATA)/myoblasts.tsv.gz
RANKS = $(DATA)/ranks.tsv
SETS = $(DATA)/go-process.gmt.gz
OUT = results
SHARDS = 4
THREADS = 1

# Options for these tools.
PC1_SCORE =
NULL_GRID =
LOGIT_GSA =
BH_ADJUST =
PATTERN_CALL =

SHELL = bash
.SHELLFLAGS = -e -o pipefail -c
export OMP_NUM_THREADS = $(THREADS)
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all roma md-gsa always

ROMA = $(OUT)/roma
MD_GSA = $(OUT)/md-gsa
NUMBERS := $(shell seq $(SHARDS))
shards_of = $(foreach i,$(NUMBERS),$(1)/shards/$(2).$(i).tsv)

all: roma md-gsa
roma: $(addprefix $(ROMA)/,scores.tsv activity.tsv genes.tsv dropped.tsv)
md-gsa: $(addprefix $(MD_GSA)/,patterns.tsv dropped.tsv)

# Make sees only the times of files, so the settings go in a file that changes when they do.
$(ROMA)/settings: export TEXT = $(MATRIX) $(SETS) $(SHARDS) $(PC1_SCORE) | $(NULL_GRID) | $(BH_ADJUST)
$(MD_GSA)/settings: export TEXT = $(RANKS) $(SETS) $(SHARDS) $(LOGIT_GSA) | $(BH_ADJUST) | $(PATTERN_CALL)
$(ROMA)/settings $(MD_GSA)/settings: always
	@mkdir -p $(@D)/shards
	@cmp -s $@ <<<"$$TEXT" || printf '%s\n' "$$TEXT" >$@

$(foreach table,pc1 activity genes dropped,$(ROMA)/shards/$(table).%.tsv): \
    $(MATRIX) $(SETS) $(ROMA)/settings
	pc1-score --sets $(SETS) $(PC1_SCORE) --shard $*/$(SHARDS) -o $(@D)/pc1.$*.tsv \
	    --activity $(@D)/activity.$*.tsv --genes $(@D)/genes.$*.tsv \
	    --dropped $(@D)/dropped.$*.tsv $(MATRIX)

$(ROMA)/shards/null.%.tsv: $(ROMA)/pc1.tsv
	null-grid --matrix $(MATRIX) --sets $(SETS) $(NULL_GRID) --shard $*/$(SHARDS) -o $@ $<

$(ROMA)/scores.tsv: $(ROMA)/pc1.tsv $(call shards_of,$(ROMA),null)
	null-grid --matrix $(MATRIX) --sets $(SETS) $(NULL_GRID) \
	    $(addprefix --load ,$(filter-out $<,$^)) $< | bh-adjust $(BH_ADJUST) -o $@

$(MD_GSA)/shards/fits.%.tsv $(MD_GSA)/shards/dropped.%.tsv: $(RANKS) $(SETS) $(MD_GSA)/settings
	logit-gsa --sets $(SETS) $(LOGIT_GSA) --shard $*/$(SHARDS) -o $(@D)/fits.$*.tsv \
	    --dropped $(@D)/dropped.$*.tsv $(RANKS)

$(MD_GSA)/patterns.tsv: $(MD_GSA)/fits.tsv
	bh-adjust $(BH_ADJUST) $< | pattern-call $(PATTERN_CALL) -o $@

$(addprefix $(ROMA)/,pc1.tsv activity.tsv genes.tsv dropped.tsv): $(ROMA)/%.tsv: \
    $(call shards_of,$(ROMA),%)
	shard-merge -o $@ $^

$(MD_GSA)/fits.tsv $(MD_GSA)/dropped.tsv: $(MD_GSA)/%.tsv: $(call shards_of,$(MD_GSA),%)
	shard-merge -o $@ $^
