#!/bin/sh
# Stands first in PATH as `node`. A script such as `NODE_OPTIONS=--experimental-vm-modules jest` drops the
# probe from NODE_OPTIONS; this puts it back, and runs the next `node` in PATH.
case $NODE_OPTIONS in
*"$FAULTLINE_NODE_OPTION"*) ;;
*) export NODE_OPTIONS="$FAULTLINE_NODE_OPTION $NODE_OPTIONS" ;;
esac
set -f
IFS=:
for folder in $PATH; do
    case $folder in
    */faultline-probe/bin) ;;
    *) [ -f "$folder/node" ] && [ -x "$folder/node" ] && exec "$folder/node" "$@" ;;
    esac
done
echo "node: not found" >&2
exit 127
