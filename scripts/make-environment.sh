#!/usr/bin/env bash
# usage: make-environment.sh FOLDER [PYTHON_VERSION TORCH_VERSION]
# Makes FOLDER a Python environment with PyTorch and scripts/requirements.txt, unless it is one.
set -euo pipefail

folder=$PWD/$1
python_version=${2:-}
torch_version=${3:-2.14}

# The stamp is written last, so a set-up that was interrupted, or is outdated, starts again.
stamp=$({ echo "$folder" "$@" && cat "$0" scripts/requirements.txt; } | cksum)
[ "$(cat "$folder/stamp" 2>/dev/null)" != "$stamp" ] || exit 0
rm -rf "$folder"
mkdir -p "$(dirname "$folder")"

conda_create() {
    "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
        "python=${python_version:-3.13}" python-gil pip "$@"
}

create_with_conda() {
    # conda-forge's build for the CPU is a tenth of the size of pip's, but not every pair has one.
    local torch=pytorch-cpu=$torch_version
    if [ -z "$python_version" ] || conda_create --dry-run "$torch" >/dev/null 2>&1; then
        conda_create "$torch"
        # It comes without its execute bit, which breaks the file_system sharing strategy.
        chmod +x "$folder"/lib/python3.??/site-packages/torch/bin/torch_shm_manager
    else
        conda_create
        install_torch_with_pip
    fi
}

# Runs it, because pyenv's shim is there whether or not its version is selected.
find_python() {
    local command=("python$1" -c 'import sys; print(sys.executable)')
    "${command[@]}" || PYENV_VERSION=$1 "${command[@]}"
}

create_with_venv() {
    local version executable
    for version in ${python_version:-3.14 3.13 3.12 3.11}; do
        if executable=$(find_python "$version" 2>/dev/null); then
            if [[ $executable == /usr/bin/* || $executable == /bin/* ]]; then
                scripts/install-packages.sh "python$version-dev" "python$version-venv"
            fi
            "$executable" -m venv "$folder"
            install_torch_with_pip
            return
        fi
    done
    echo "Found no Python ${python_version:-3.11 to 3.14}. Install it, or micromamba or conda." >&2
    exit 1
}

# timm needs torchvision, of which only pip has a build for each PyTorch.
install_torch_with_pip() {
    pip_install "torch==$torch_version.*" timm==1.0.32 --requirement scripts/requirements.txt
}

pip_install() {
    PYTHONNOUSERSITE=1 "$folder/bin/python" -m pip install --quiet "$@"
}

echo "Setting up Python and PyTorch $torch_version in $1"
if conda=$(command -v micromamba || command -v conda); then
    create_with_conda
else
    create_with_venv
fi
pip_install --requirement scripts/requirements.txt
echo "$stamp" >"$folder/stamp"
