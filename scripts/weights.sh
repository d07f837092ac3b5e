# Shared by `rebuild-weights` and `refine-weights`, which set $work and $assets. Folders are named within $work.
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"

render() { "$root/scripts/run" render -o "$work/$1" ${assets:+--assets "$assets"} "${@:2}"; }
train() { "$root/scripts/run" train "$1" --out "$work/$2" --set licence=Apache-2.0 --set "cache=$work/crops" "${@:3}"; }
