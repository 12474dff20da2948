# shellcheck shell=bash
# The CUDA tools that work without a GPU. Source common.sh first.

# Installs them, and exports NIKOLA_CUDA_TOOLS: the folder that holds their bin, include and lib.
need_cuda_tools() {
    python_environment cuda "${root:?}/scripts/cuda-requirements.txt"
    local folders=("${tools:?}"/cuda/lib/python3*/site-packages/nvidia/cu13)
    [[ -d ${folders[0]} ]] || fail "the CUDA tools are missing; delete $tools/cuda and try again"
    export NIKOLA_CUDA_TOOLS=${folders[0]}
}
