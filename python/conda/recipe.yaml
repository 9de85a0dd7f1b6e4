# docs/python.md says how to build this. The build fetches the packages of package-lock.json.
context:
  version: 0.2.0

package:
  name: spoolhouse
  version: ${{ version }}

source:
  path: ../..

build:
  script: python -m pip install ./python --no-deps --no-build-isolation
  python:
    # The native parts are Node's, so one build serves every Python.
    version_independent: true
    entry_points:
      - spoolhouse = spoolhouse.__main__:main
  dynamic_linking:
    # DuckDB's addon finds its library beside itself.
    binary_relocation: false

requirements:
  build:
    - nodejs >=20.19
  host:
    - python 3.11.*
    - pip
    - hatchling >=1.27
  ignore_run_exports:
    by_name: [python_abi, nodejs]
  run:
    - python >=3.11
    - nodejs >=20.19
    - numpy >=1.26
    - pandas >=2.2
    - pyarrow >=15
    - tqdm >=4.66
    - urllib3 >=2
    - botocore >=1.31.62
    - h5py
    - xarray >=2025.7
    - dask-core
    - platformdirs
    - matplotlib-base

tests:
  - script:
      - spoolhouse --version
      - python -c "import spoolhouse as sh; assert sh.open('index', create=True).select().count() == 0"

about:
  summary: The index for archives of fibre-optic sensing (DAS) files, and a DASCore spool on it
  license: MIT
  license_file: LICENSE
