#!/bin/bash
# Usage: exports.sh NVIDIA_LIBRARY OUR_LIBRARY. Fails on a versioned symbol that ours lacks, and on one that is not CUDA's.
set -euo pipefail

symbols() {
    nm --dynamic --defined-only "$1" | awk '{ print $3 }' | sort
}

theirs=$(symbols "$1")
ours=$(symbols "$2")
wrong=$(comm -23 <(echo "$theirs") <(echo "$ours"); awk '!/^(__|lib)?cuda/' <<<"$ours")
echo "$wrong"
test -z "$wrong"
