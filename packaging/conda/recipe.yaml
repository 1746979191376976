# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: gsatools
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - make -j"$CPU_COUNT" install PREFIX="$PREFIX" CFLAGS="$CFLAGS -O3" BLAS_LIBS=-lopenblas

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - make
    - pkg-config
  host:
    - gsl
    - hdf5
    - libgomp
    - liblzf
    - openblas
    - zlib
  run:
    - bash
    - coreutils
    - libopenblas

tests:
  - script:
      - $PREFIX/share/doc/gsatools/examples/demo

about:
  summary: Gene set analysis by ROMA and MD-GSA, as Unix filters
  license: GPL-3.0-or-later
  license_file:
    - LICENSE
    - examples/data/README.md
