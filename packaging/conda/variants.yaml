# For a build outside conda-forge or Bioconda, which pin these themselves.
c_compiler_version: ["16"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
