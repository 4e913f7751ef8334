#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image.
# AUTOGRADER_ROOT replaces /autograder. LADDER_PYTHON names a Python that has the libraries already.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
umask 022

# A submission runs as a user of its own, who may import `course` but must not see the grader.
rm -rf "$root/ladder"
cp -R "$root/source/ladder" "$root/ladder"
chmod -R a+rX "$root/ladder"
chmod 700 "$root/ladder/grading" "$root/source"

if [ -z "${LADDER_PYTHON:-}" ]; then
    # The image's own Python may be too old; uv then fetches one.
    python3 -m pip install --quiet --upgrade --target "$root/uv" uv
    # One under root's home would be out of the submission's reach, so /usr/bin comes first.
    export UV_PYTHON_INSTALL_DIR=$root/python PATH=$root/uv/bin:/usr/bin:$PATH
    uv venv --no-project --allow-existing --python '>=3.11,<3.14' "$root/venv"
    uv pip install --python "$root/venv/bin/python" --compile-bytecode --link-mode copy \
        -r "$root/ladder/pyproject.toml" -c "$root/ladder/constraints.txt"
fi

cd "$root/ladder"
"${LADDER_PYTHON:-$root/venv/bin/python}" -m grading.commands.gradescope set-up "$root"
