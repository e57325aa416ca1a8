#!/bin/bash -p
# The guided setup, for a fresh clone. The same as: aibox setup
script=$(/bin/readlink -f -- "$0")
exec "${script%/*}/aibox" setup "$@"
