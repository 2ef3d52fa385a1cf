name: Install repofill
description: Installs the clone with its development tools, and puts them on PATH.

inputs:
  python:
    description: The version of Python.
    default: "3.13"

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python }}
    - shell: bash
      run: python install.py --venv .venv --editable --extra dev
    - shell: bash
      env:
        PROGRAMS: ${{ github.workspace }}${{ runner.os == 'Windows' && '\.venv\Scripts' || '/.venv/bin' }}
      run: echo "$PROGRAMS" >>"$GITHUB_PATH"
