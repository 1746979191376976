.PHONY: test-slurm

test-slurm: all
	packaging/install-packages packaging/deps/slurm.txt packaging/deps/test-workflows.txt
	PATH="$(abspath $(BUILD))/bin:$$PATH" tests/slurm/run
