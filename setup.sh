#!/usr/bin/env bash
# The guided setup, for a fresh clone. The same as: aibox setup
exec "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/aibox" setup "$@"
